// Which model is open, and which files have an error.
import { messageOf } from '../../../../extensions/diagnostics/rig-error.js';
import { pluralize } from '../../../../extensions/util/text.js';
import type { ListedFile } from '../../shared/protocol.js';
import { byId, type Child, element, fill, paragraph, row } from '../dom.js';
import type { Session } from '../session.js';
import type { Studio } from '../studio.js';

function modelPicker(session: Session, files: readonly ListedFile[]): Child {
	const optionOf = ({ id, label, error }: ListedFile) =>
		element('option', { value: String(id) }, error ? `${label} (error)` : label);
	const contents = files.filter(({ isContent }) => isContent);
	const select = element(
		'select',
		{ name: 'Model', ariaLabel: 'Model', onchange: () => session.open(Number(select.value)) },
		...files.filter(({ isContent }) => !isContent).map(optionOf),
		contents.length > 0 && element('optgroup', { label: 'Content files, alone' }, ...contents.map(optionOf)),
	);
	select.value = String(session.model);
	return row(element('span', { className: 'dim' }, 'Model'), select);
}

function listFiles(session: Session): Child[] {
	const { files: present = [], gone = [], isComparing } = session.listing ?? {};
	const files = [...present, ...gone.filter(({ id }) => id === session.model)];
	const named = (title: string, { label }: ListedFile) =>
		row(element('span', { className: 'dim' }, title), element('strong', { className: 'wide' }, label));
	if (isComparing) return [named('A', files[0]), named('B', files[1] ?? files[0])];
	return [files.length === 1 && files[0].id === session.model ? named('Model', files[0]) : modelPicker(session, files)];
}

/** The errors of what is on show stand open. Those of the other files are folded, since a folder may have many. */
function listProblems({ failure, listing, shown, compared, figures, notes }: Session): Child[] {
	const garments = shown?.wardrobe.filter(({ isWorn }) => isWorn) ?? [];
	const own = new Set([failure, shown?.error, compared?.error, ...garments.map(({ error }) => error)]);
	const others = listing?.files.filter(({ error }) => error && !own.has(error)) ?? [];
	const folded = element(
		'details',
		{ open: others.length <= 2 },
		element('summary', { className: 'error' }, `${pluralize(others.length, 'other file')} cannot be read`),
		...others.map(({ error }) => paragraph('error', error)),
	);
	return [
		...[...own].map((error) => error && paragraph('error', error)),
		shown?.error && figures.length > 0 && paragraph('dim', "The files are shown without build's changes."),
		...[...new Set(figures.flatMap((figure) => figure.lostImages))].map((note) => paragraph('warning', note)),
		others.length > 0 && folded,
		...[...(listing?.notes ?? []), ...notes].map((note) => !own.has(note) && paragraph('warning', note)),
	];
}

/** An exception that nothing caught. It stays until the next model is shown, and is listed once however often it comes. */
function showFault(error: unknown): void {
	const problems = byId('problems');
	const message = `The page has met an error, and what it shows may be incomplete: ${messageOf(error)}`;
	if (!problems.textContent.includes(message)) problems.append(paragraph('error', message));
}

export function addFileBars(studio: Studio): void {
	const { session } = studio;
	// An event without an error is one of the browser's own notices, such as that of a delayed resize.
	addEventListener('error', ({ error }) => error && showFault(error));
	addEventListener('unhandledrejection', ({ reason }) => showFault(reason));
	studio.on('load', () => {
		fill(byId('models'), ...listFiles(session));
		const problems = element('div', {}, ...listProblems(session));
		// What the user has folded stays folded, and a screen reader is not told twice.
		if (problems.textContent !== byId('problems').textContent) fill(byId('problems'), ...problems.children);
		document.title = [session.fileOf(session.loadedModel)?.label, 'gltf-rig'].filter(Boolean).join(' · ');
	});
}
