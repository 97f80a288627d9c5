// Finds bones by their names, in any of the spellings that tools give them. It needs no document.
import { type Phrase, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { groupBy } from '../../extensions/util/collections.js';
import { quote, quoteAll } from '../../extensions/util/text.js';

/** Maps a bone's name to the name of the matching bone in the other file, or to `null` for no match. */
export type BoneMap = Record<string, string | null>;

/** Without `mixamorig:`, `mixamorig1_`, `Armature|` and the like. */
export function stripPrefix(name: string): string {
	return name.replace(/^.*[:|](?=.)/s, '').replace(/^mixamorig\d*[_\s.-]?(?=.)/i, '');
}

/** From the strictest to the loosest. three.js, for one, saves `L.001` as `L001`. */
const SPELLINGS: ((name: string) => string)[] = [
	(name) => name,
	stripPrefix,
	(name) => stripPrefix(name).replace(/[\s._-]+/g, '_'),
	(name) =>
		stripPrefix(name)
			.normalize('NFC')
			.toLowerCase()
			.replace(/[\s._-]+/g, ''),
];

interface Named {
	getName(): string;
}

/** What matching asks of nodes, which may be a document's or the run-time's. */
export interface NodeKind<N> {
	isJoint(node: N): boolean;
	/** The one node of a name, or else an error. */
	find(nodes: readonly N[], name: string): N;
	/** How to write a bone map. */
	help(source: string, targets: readonly N[]): Phrase;
}

export interface MatchOptions<N> {
	boneMap?: BoneMap;
	/** An ambiguous match is an error for these, and no match for the rest. By default, for all. */
	matters?: (source: N) => boolean;
}

/** No target is matched twice. A stricter spelling wins over a looser one, and a joint over another node. */
export function matchByName<N extends Named>(
	sources: readonly N[],
	targets: readonly N[],
	{ isJoint, find, help }: NodeKind<N>,
	{ boneMap = {}, matters = () => true }: MatchOptions<N> = {},
): Map<N, N> {
	const matches = new Map<N, N>();
	const taken = new Set<N>();
	const settled = new Set<N>();
	const match = (source: N, target: N) => {
		if (taken.has(target)) {
			throw new RigError(
				'AMBIGUOUS_NAME',
				`the bone map gives ${quote(target.getName())} to more than one bone, ${quote(source.getName())} among them.`,
			);
		}
		matches.set(source, target);
		taken.add(target);
		settled.add(source);
	};
	for (const [name, named] of groupBy(sources, (source) => source.getName())) {
		if (!Object.hasOwn(boneMap, name)) continue;
		const wanted = boneMap[name];
		for (const source of named) settled.add(source);
		if (wanted !== null) for (const source of preferJoints(named, isJoint)) match(source, find(targets, wanted));
	}
	for (const spell of SPELLINGS) {
		const bySpelling = (nodes: N[]) =>
			groupBy(
				nodes.filter((node) => node.getName()),
				(node) => spell(node.getName()),
			);
		const candidates = bySpelling(targets.filter((target) => !taken.has(target)));
		for (const [key, named] of bySpelling(sources.filter((source) => !settled.has(source)))) {
			const found = candidates.get(key) ?? [];
			if (found.length === 0) continue;
			// A bone and a mesh often have one name. Each then finds its like.
			const kinds = named.length > 1 ? [...groupBy(named, isJoint)] : [[true, named] as const];
			for (const [joint, alike] of kinds) {
				const rivals =
					named.length > 1 && kinds.length > 1
						? found.filter((node) => isJoint(node) === joint)
						: preferJoints(found, isJoint);
				if (alike.length === 1 && rivals.length === 1) match(alike[0], rivals[0]);
				else if (rivals.length > 0 && alike.some(matters))
					throw ambiguity(alike, rivals, help(alike[0].getName(), rivals));
			}
		}
	}
	return matches;
}

/** The one bone that has this name in the strictest spelling that any has it in. */
export function findByName<N extends Named>(
	name: string,
	bones: readonly N[],
	isJoint: (node: N) => boolean,
): N | undefined {
	const named = SPELLINGS.map((spell) => bones.filter((bone) => name && spell(bone.getName()) === spell(name)));
	const found = preferJoints(named.find(({ length }) => length > 0) ?? [], isJoint);
	return found.length === 1 ? found[0] : undefined;
}

function preferJoints<N>(nodes: N[], isJoint: (node: N) => boolean): N[] {
	return nodes.some(isJoint) ? nodes.filter(isJoint) : nodes;
}

function ambiguity(sources: Named[], targets: Named[], help: Phrase): RigError {
	const [ours, theirs] = [sources, targets].map((nodes) => quoteAll(nodes.map((node) => node.getName())));
	const reason = phrase`the match of ${ours} to ${theirs} is ambiguous. ${help} Bones that share one name must be renamed.`;
	return new RigError('AMBIGUOUS_NAME', reason);
}
