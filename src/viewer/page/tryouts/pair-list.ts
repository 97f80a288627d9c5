import { pluralize } from '../../../../extensions/util/text.js';
import { varies } from '../../../../transforms/retarget/body.js';
import type { Clip } from '../../../../transforms/rig/clip.js';
import { type Child, element, heading, paragraph } from '../dom.js';
import type { Figure } from '../scene/figure.js';
import type { BonePairs } from './bone-pairs.js';

function listBones(title: string, className: string, figure: Figure, nodes: readonly number[]): Child {
	const names = nodes.map((node) => figure.nameOf(node)).join(', ');
	return nodes.length > 0 && paragraph('', element('span', { className }, `${title} (${nodes.length}): `), names);
}

/** Names the bones that have no partner, and lists the pairs. A click on a pair selects the target's bone. */
export class PairList {
	readonly parts: Child[];
	private readonly rows: Map<number, HTMLElement>;

	/** `clips` are the new ones. */
	constructor(
		{ source, target, pairs, unpaired }: BonePairs,
		clips: readonly Clip[],
		onSelect: (node: number) => void,
	) {
		this.rows = new Map(
			pairs.map(({ target: node, sources, part = '' }) => {
				const names = [sources.map((each) => source.nameOf(each)).join(' + '), '→', target.nameOf(node)];
				const cells = names.map((name) => element('span', {}, name));
				const own = { type: 'button' as const, className: 'pair', title: part, onclick: () => onSelect(node) };
				return [node, element('button', own, ...cells)];
			}),
		);
		const keyed = new Set(clips.flatMap(({ tracks }) => tracks.filter(varies).map(({ node }) => node)));
		const [theirs, ours] = unpaired.map((nodes) => [...nodes]);
		const [moved, still] = [true, false].map((isKeyed) => ours.filter((node) => keyed.has(node) === isKeyed));
		this.parts = [
			heading('Bones with no partner'),
			theirs.length + ours.length === 0 && paragraph('dim', 'Every bone has one.'),
			listBones('In the source', 'error', source, theirs),
			listBones('In the target, not moved', 'error', target, still),
			listBones('In the target, moved for travel or twist', 'error', target, moved),
			heading(pluralize(pairs.length, 'pair')),
			...this.rows.values(),
		];
	}

	select(node: number): void {
		for (const [each, row] of this.rows) row.ariaPressed = String(each === node);
		this.rows.get(node)?.scrollIntoView({ block: 'nearest' });
	}
}
