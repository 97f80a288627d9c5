// Makes the GLB of an outfit: to be shown, with its articulations live, or to be exported.
import { createHash } from 'node:crypto';
import { parse } from 'node:path';
import { AGIArticulations } from '../../../extensions/agi-articulations/articulations.js';
import { findExtension } from '../../../extensions/property/definitions.js';
import { BoundedCache } from '../../../transforms/avatar/bounded-cache.js';
import type { Answer, Calls, Garment, Outfit, Transcript } from '../shared/protocol.js';
import { type Step, type StepOptions, withPosing } from '../shared/steps.js';
import { asArgument } from './find-files.js';
import type { Library } from './library.js';
import { type Outcome, runSteps } from './run-steps.js';
import { listWardrobe } from './wardrobe.js';
import type { WatchedFile } from './watched-file.js';

const MOST_CACHED_BYTES = 256e6;
const MOST_CACHED = 32;

export interface Made extends Outcome {
	key: string;
}

/** The model, then what it wears. */
type Files = readonly WatchedFile[];

/** The files of an outfit, and the steps that build them. */
export interface Export {
	files: Files;
	steps: Step[];
}

function isArticulated({ outline }: WatchedFile): boolean {
	return Boolean(outline && findExtension(outline.document, AGIArticulations.EXTENSION_NAME));
}

export class OutfitPreview {
	private readonly cache = new BoundedCache<Made>(MOST_CACHED_BYTES);

	constructor(private readonly library: Library) {}

	/** One file as it is read. */
	convert(file: WatchedFile): Promise<Made> {
		return this.make([file], [this.step('convert', [file], {})]);
	}

	async show({ isRaw, ...outfit }: Calls['show']['request']): Promise<Answer<'show'>> {
		const model = this.library.get(outfit.model);
		if (!model) return { report: { ...this.missing(outfit.model), key: '', wardrobe: [], steps: [] }, models: [] };
		const wardrobe = listWardrobe(model, this.library, outfit.switched);
		// Articulations stay live in the picture. Without any, it is the export itself, which is then built only once.
		const built = (files: Files) =>
			this.make(files, this.steps(files, outfit, 'build', files.some(isArticulated) ? { bake: false } : {}));
		const merged = (files: Files) => this.make(files, this.steps(files, outfit, 'merge'));

		let made = await this.dress(model, wardrobe, isRaw ? merged : built);
		// A file that cannot be built is the one that most needs to be seen.
		if (made.error && !isRaw) made = { ...(await this.dress(model, wardrobe, merged)), error: made.error };
		const { glb, key } = made;
		const files = this.filesOf(model, wardrobe);
		const steps = this.steps(files, outfit, 'build');
		// The report is that of the command line which the page shows, whatever made the picture.
		const { summary, warnings, error } = await this.make(files, steps);
		return {
			report: { summary, warnings, error: made.error ?? error, key, wardrobe, steps },
			models: glb ? [glb] : [],
		};
	}

	async export(request: Calls['export']['request']): Promise<Answer<'export'>> {
		const steps = this.planExport(request)?.steps;
		if (!steps) return { report: { ...this.missing(request.model), steps: [] }, models: [] };
		const { glb, ...transcript } = await runSteps(steps);
		return { report: { ...transcript, steps }, models: glb ? [glb] : [] };
	}

	/** Undefined for a model that is gone. */
	planExport(request: Calls['export']['request']): Export | undefined {
		const model = this.library.get(request.model);
		if (!model) return undefined;
		const files = this.filesOf(model, listWardrobe(model, this.library, request.switched));
		return { files, steps: withPosing(this.steps(files, request, 'build'), request) };
	}

	private missing(model: number): Transcript {
		return { summary: [], warnings: [], error: this.library.explainAbsence(model) };
	}

	private filesOf(model: WatchedFile, wardrobe: readonly Garment[]): Files {
		return [model, ...wardrobe.flatMap(({ id, isWorn, error }) => (isWorn && !error && this.library.get(id)) || [])];
	}

	/** Where the whole outfit fails, it is put on piece by piece, and each piece that fails gets its `error`. */
	private async dress(model: WatchedFile, wardrobe: Garment[], make: (files: Files) => Promise<Made>): Promise<Made> {
		const whole = await make(this.filesOf(model, wardrobe));
		if (!whole.error) return whole;
		let made = await make([model]);
		for (const [index, garment] of made.error ? [] : wardrobe.entries()) {
			if (!garment.isWorn || garment.error) continue;
			const tried = await make(this.filesOf(model, wardrobe.slice(0, index + 1)));
			if (tried.error) garment.error = tried.error;
			else made = tried;
		}
		return made;
	}

	private steps(files: Files, { hide, limit }: Outfit, command: 'build' | 'merge', more: StepOptions = {}): Step[] {
		const [model, ...worn] = files;
		const { contents, options: merging } = this.library.merging.arrange(worn);
		const options: StepOptions = { ...more, ...merging };
		if (hide !== 'texture' && files.length > 1) options.hide = hide;
		if (limit !== undefined && command === 'build') options.limit = limit;
		const step = this.step(command, [model, ...contents], options);
		if (!model.outline?.isScene) return [step];
		return [this.step('convert', [model], {}), { ...step, inputs: [step.output] }];
	}

	private step(command: Step['command'], files: Files, options: StepOptions): Step {
		const output = asArgument(`${parse(files[0].path).name}.build.glb`);
		return { command, inputs: files.map(({ path }) => path), options: { ...options, ...this.library.options }, output };
	}

	private async make(files: Files, steps: Step[]): Promise<Made> {
		const recipe = JSON.stringify([steps, [...files, this.library.merging].map(({ version }) => version)]);
		const key = createHash('sha256').update(recipe).digest('hex');
		const made = this.cache.get(key) ?? { ...(await runSteps(steps)), key };
		// A small model counts as a whole share of the room, which bounds their number too.
		this.cache.set(key, made, Math.max(made.glb?.length ?? 0, MOST_CACHED_BYTES / MOST_CACHED));
		return made;
	}
}
