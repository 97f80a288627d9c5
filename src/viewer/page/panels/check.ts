import { messageOf } from '../../../../extensions/diagnostics/rig-error.js';
import { pluralize } from '../../../../extensions/util/text.js';
import { describeEchoes, type FindingGroup, groupFindings } from '../../../check/finding-groups.js';
import type { Checked, LocatedFinding, NodeAddress } from '../../shared/protocol.js';
import { call } from '../api.js';
import { type Child, element, heading, paragraph } from '../dom.js';
import type { Studio } from '../studio.js';
import type { Panel } from './panel.js';

const MOST_LISTED = 200;
const MOST_UNFOLDED = 3;
const MOST_NAMES = 6;
const SEVERITIES = ['error', 'warning', 'note'];

function placeOf({ names, pointer, cause }: LocatedFinding): Child {
	const who = names.slice(0, MOST_NAMES).join(', ') + (names.length > MOST_NAMES ? ', …' : '');
	return element('span', { className: 'dim' }, [who, cause ?? pointer].filter(Boolean).join(' · '));
}

/** The findings of `check` for the model and what it wears, as their files are saved. */
export class CheckPanel implements Panel {
	readonly title = 'Check';
	/** By file. Undefined while it is being checked. */
	private results = new Map<number, Checked | undefined>();
	private resultsFor = '';
	private pressed?: HTMLElement;
	/** The lists of places that the user has opened or closed, which stay so when the panel is built again. */
	private readonly unfolded = new Map<string, boolean>();

	constructor(
		private readonly studio: Studio,
		private readonly onResult: () => void,
	) {}

	/** The one whose nodes keep their indices in the figure comes first. */
	private get files(): number[] {
		const { listing, shown, loadedModel } = this.studio.session;
		if (listing?.isComparing) return listing.files.map(({ id }) => id).reverse();
		const worn = shown?.wardrobe.filter(({ isWorn }) => isWorn).map(({ id }) => id) ?? [];
		return loadedModel === undefined ? [] : [loadedModel, ...worn];
	}

	isUseful(): boolean {
		return this.files.length > 0;
	}

	build(): Child[] {
		const { session } = this.studio;
		const subject = `${session.listing?.revision} ${session.loadedModel}`;
		if (subject !== this.resultsFor) [this.results, this.resultsFor] = [new Map(), subject];
		return this.files.flatMap((file) => {
			if (!this.results.has(file)) void this.fetch(file);
			return [heading(session.fileOf(file)?.label), ...this.describe(file, this.results.get(file))];
		});
	}

	refresh(): void {
		if (this.pressed) this.pressed.ariaPressed = null;
	}

	private async fetch(file: number): Promise<void> {
		const { results, studio } = this;
		const { session } = studio;
		const isWorn = file !== session.loadedModel && session.shown && session.fileOf(file)?.isContent;
		results.set(file, undefined);
		const checked = call('check', { file, skeleton: isWorn ? session.loadedModel : undefined }).then(
			({ report }) => report,
			(error) => ({ findings: [], error: messageOf(error) }),
		);
		results.set(file, await studio.waitFor(checked));
		this.onResult();
	}

	private describe(file: number, result: Checked | undefined): Child[] {
		if (!result) return [paragraph('dim', 'Checking…')];
		if (result.error) return [paragraph('error', result.error)];
		const { findings } = result;
		const counts = SEVERITIES.map((kind) =>
			pluralize(findings.filter(({ severity }) => severity === kind).length, kind),
		);
		return [
			paragraph('dim', findings.length > 0 ? counts.join(', ') : 'No findings.'),
			...groupFindings(findings).map((group) => this.cardOf(file, group)),
		];
	}

	private cardOf(file: number, group: FindingGroup<LocatedFinding>): Child {
		const { severity, code, findings, message, fix, advice } = group;
		const title = element('code', { className: severity }, `${severity} ${code}`);
		const notes = [
			fix && element('span', { className: 'dim' }, 'Repair with ', element('code', {}, fix)),
			...[advice, describeEchoes(group)].map((text) => text && element('span', { className: 'dim' }, text)),
		];
		const [first] = findings;
		if (findings.length === 1)
			return this.selector(file, first, title, element('span', {}, message), placeOf(first), ...notes);
		const places = findings
			.slice(0, MOST_LISTED)
			.map((each) => this.selector(file, each, !message && element('span', {}, each.message), placeOf(each)));
		const key = `${file} ${severity} ${code} ${first.pointer}`;
		const list = element(
			'details',
			{ open: this.unfolded.get(key) ?? (!message || findings.length <= MOST_UNFOLDED) },
			element('summary', {}, pluralize(findings.length, 'place')),
			...places,
			findings.length > MOST_LISTED && paragraph('dim', '"gltf-rig check --json" lists the rest.'),
		);
		list.ontoggle = () => this.unfolded.set(key, list.open);
		const parts = message ? [element('span', {}, message), ...notes, list] : [list, ...notes];
		return element('div', { className: 'card' }, title, ...parts);
	}

	/** A card that selects the finding's node, if it has one. */
	private selector(file: number, { nodes }: LocatedFinding, ...parts: Child[]): HTMLElement {
		const index = nodes.map((node) => this.find(node, file === this.files[0])).find((each) => each >= 0);
		if (index === undefined) return element('div', { className: 'card' }, ...parts);
		const onclick = () => {
			this.studio.select(index);
			this.pressed = card;
			card.ariaPressed = 'true';
		};
		const title = `Select ${this.studio.figure?.nameOf(index)}`;
		const card = element('button', { type: 'button', className: 'card', title, onclick }, ...parts);
		return card;
	}

	/** Merging adds a content file's nodes after the model's, and `strict` may move a mesh to a new child. */
	private find({ index, name, meshName }: NodeAddress, isOwn: boolean): number {
		const { figure } = this.studio;
		if (!figure) return -1;
		const nodes = figure.document.getRoot().listNodes();
		const search = isOwn ? nodes : nodes.toReversed();
		const hasMesh = search.filter((node) => meshName && node.getMesh()?.getName() === meshName);
		const named = [...hasMesh, ...search].find((node) => name && node.getName() === name);
		const found = isOwn && nodes[index]?.getName() === name ? nodes[index] : (named ?? hasMesh[0]);
		return found ? figure.model.rig.indexOf(found) : -1;
	}
}
