// What the page may ask for.
import { randomUUID } from 'node:crypto';
import type { JsonField } from '../../../extensions/json/json-field.js';
import { HIDE_CHOICES } from '../../../transforms/avatar/hide-body.js';
import { measureDeviation } from '../../../transforms/measure/deviation.js';
import { labelOfClip } from '../../../transforms/rig/select-clips.js';
import type { Answer, Calls, Outfit, TryoutRequest } from '../shared/protocol.js';
import { PANEL_OPTIONS, type PanelCommand, type Posing } from '../shared/steps.js';
import { labelsOf } from './find-files.js';
import { checkFile } from './findings.js';
import type { Library } from './library.js';
import { OutfitPreview } from './outfit-preview.js';
import { readModel } from './read-model.js';
import { Tryouts } from './tryouts/tryouts.js';
import { chooseFirst, hasSkeleton } from './wardrobe.js';
import type { Outline } from './watched-file.js';

/** `signal` is aborted when the page no longer waits for the answer. */
export type Handlers = { [Call in keyof Calls]: (request: JsonField, signal: AbortSignal) => Promise<Answer<Call>> };

function readOutfit(request: JsonField): Outfit {
	const switches = request.get('switched').members();
	return {
		model: request.get('model').number(),
		switched: Object.fromEntries(switches.map(({ key, value }) => [key, value === true])),
		hide: request.get('hide').oneOf(HIDE_CHOICES),
		limit: request.get('limit').optional()?.number(),
	};
}

function readPosing(request: JsonField): Posing {
	const pairs = <T>(member: string, read: (field: JsonField) => T): [string, T][] =>
		request
			.get(member)
			.items()
			.map((pair) => [pair.at(0).string(), read(pair.at(1))]);
	return {
		morphs: pairs('morphs', (field) => field.number()),
		values: pairs('values', (field) => field.number()),
		aims: pairs('aims', (field) => field.numbers(3)),
	};
}

/** The options are checked as a job's always are, but only those of a panel are taken, so that none names a file. */
function readTryout(request: JsonField): TryoutRequest {
	const command = request.get('command').oneOf(Object.keys(PANEL_OPTIONS) as PanelCommand[]);
	const given = PANEL_OPTIONS[command].map((name) => [name, request.at('options', name).value]);
	const options = Object.fromEntries(given.filter(([, value]) => value !== undefined));
	if (options.body)
		options.body = request
			.at('options', 'body')
			.items()
			.map((name) => name.string());
	const ticket = request.get('ticket').optional()?.string() ?? '';
	const source = request.get('source').optional()?.number();
	return { ...readOutfit(request), ...readPosing(request), command, options, source, ticket };
}

function listClips(outline: Outline | undefined): string[] {
	const clips = outline?.document.getRoot().listAnimations() ?? [];
	return [...new Set(clips.map((clip) => labelOfClip(clip, clips)))];
}

/** Both files as they are read, and what `diff` says of them. One file that is given twice is both. */
async function compare(library: Library, preview: OutfitPreview): Promise<Answer<'compare'>> {
	await library.refresh();
	const [a, b = a] = library.files;
	const made = [await preview.convert(a), await preview.convert(b)];
	const key = made.map((each) => each.key).join();
	const error = made.find((each) => each.error)?.error;
	if (error) return { report: { key, error }, models: [] };
	const [first, second] = [await readModel(a.path, library.options), await readModel(b.path, library.options)];
	const deviation = measureDeviation(first.document, second.document);
	return { report: { key, deviation }, models: made.flatMap(({ glb }) => (glb ? [glb] : [])) };
}

export function createHandlers(library: Library, isComparing: boolean, signal: AbortSignal): Handlers {
	const run = randomUUID();
	const preview = new OutfitPreview(library);
	const tryouts = new Tryouts(library, preview, signal);
	return {
		async list() {
			await library.refresh(signal);
			const { files, gone, revision, notes } = library;
			const labels = labelsOf([...files, ...gone].map(({ path }) => path));
			const all = [...files, ...gone].map(({ id, outline, error }, index) => ({
				id,
				label: labels[index],
				isContent: outline?.isContent ?? false,
				hasSkeleton: outline !== undefined && hasSkeleton(outline),
				clips: listClips(outline),
				error,
			}));
			const shell = process.platform === 'win32' ? 'powershell' : 'posix';
			const first = chooseFirst(library)?.id;
			const listed = { files: all.slice(0, files.length), gone: all.slice(files.length) };
			return { report: { run, revision, ...listed, first, isComparing, shell, notes }, models: [] };
		},
		show: (request) => preview.show({ ...readOutfit(request), isRaw: request.get('isRaw').value === true }),
		export: (request) => preview.export({ ...readOutfit(request), ...readPosing(request) }),
		async check(request) {
			const id = request.get('file').number();
			const file = library.get(id);
			const skeleton = library.get(request.get('skeleton').optional()?.number());
			if (!file) return { report: { findings: [], error: library.explainAbsence(id) }, models: [] };
			return { report: await checkFile(file, skeleton, library.options), models: [] };
		},
		tryout: async (request, cancelled) => tryouts.run(readTryout(request), cancelled),
		progress: async (request) => ({ report: tryouts.progress.get(request.get('ticket').string()) ?? {}, models: [] }),
		compare: () => compare(library, preview),
	};
}
