// The morph targets of meshes that become one. Targets of one name become one where they have the same weight at rest
// and in every clip. A node has one track for all its weights, so theirs are merged on all their key times, which is
// exact for tracks that are all linear or all stepped.
import type { Document, Mesh, Node } from '@gltf-transform/core';
import { NamePool } from '../../../extensions/util/text.js';
import { addTrack, createTimes, disposeChannel } from '../../edit/channels.js';
import { listTargetNames } from '../../edit/morph-targets.js';
import { listChannelsOn } from '../../edit/nodes.js';
import { areEqual } from '../../math/matrix.js';
import { mergeTimes } from '../../measure/instants.js';
import { sampleCurve, type Track } from '../../rig/clip.js';
import type { RigSnapshot } from '../../rig/snapshot.js';

export interface RenamedTarget {
	/** The name of the node that had the morph target. */
	node: string;
	/** The target's original name. */
	from: string;
	/** Its name in the joined mesh. */
	to: string;
}

/** One target's weight: at rest, and at the merged keys of each clip that has any. */
interface Weight {
	rest: number;
	keys: number[][];
}

function trackOf(tracks: readonly Track[], node: number): Track | undefined {
	return tracks.findLast((track) => track.node === node && track.path === 'weights');
}

/** Whether one track can do what the tracks of two nodes do, in every clip. */
export function canShareTracks({ clips }: RigSnapshot, first: number, second: number): boolean {
	return clips.every(({ tracks }) => {
		const [a, b] = [trackOf(tracks, first), trackOf(tracks, second)];
		return (
			!a ||
			!b ||
			(a.interpolation === b.interpolation && (a.interpolation !== 'CUBICSPLINE' || areEqual(a.times, b.times)))
		);
	});
}

export class JoinedMorphs {
	readonly names: string[] = [];
	readonly renamed: RenamedTarget[] = [];
	/** By node: for each of its targets, the index of the joined one. */
	readonly targets = new Map<number, number[]>();
	private readonly weights: Weight[] = [];
	private readonly merged: { clip: number; times: number[]; interpolation: Track['interpolation'] }[];

	constructor(
		private readonly model: RigSnapshot,
		members: readonly number[],
	) {
		const nodes = members.filter((node) => model.rig.restWeights.has(node));
		this.merged = model.clips.flatMap(({ tracks }, clip) => {
			const own = nodes.flatMap((node) => trackOf(tracks, node) ?? []);
			return own.length > 0
				? { clip, times: mergeTimes(own.map(({ times }) => times)), interpolation: own[0].interpolation }
				: [];
		});
		const [pool, wanted] = [new NamePool(), [] as string[]];
		for (const node of nodes) {
			const { names, nodes: all } = model.rig;
			const given = listTargetNames(all[node].getMesh() as Mesh);
			const own: number[] = [];
			for (const [target, weight] of this.readWeights(node).entries()) {
				// A target without a name is read as its index.
				const hasName = given[target] !== '' && given[target] !== String(target);
				const name = hasName || nodes.length === 1 ? given[target] : `${names[node] || 'target'}_${target}`;
				const isTwin = (other: Weight, index: number) =>
					hasName &&
					wanted[index] === name &&
					!own.includes(index) &&
					other.rest === weight.rest &&
					other.keys.every((keys, clip) => areEqual(keys, weight.keys[clip]));
				let index = this.weights.findIndex(isTwin);
				if (index < 0) {
					index = this.weights.push(weight) - 1;
					wanted.push(name);
					this.names.push(nodes.length === 1 ? name : pool.claim(name));
				}
				if (hasName && this.names[index] !== name)
					this.renamed.push({ node: names[node], from: name, to: this.names[index] });
				own.push(index);
			}
			this.targets.set(node, own);
		}
	}

	/** Gives the joined mesh's node the weights and the tracks, and takes them from the old nodes. */
	moveTo(document: Document, host: Node): void {
		host.getMesh()?.setWeights(this.weights.map(({ rest }) => rest));
		const animations = document.getRoot().listAnimations();
		for (const [index, { clip, times, interpolation }] of this.merged.entries()) {
			const columns = this.weights.map(({ keys }) => keys[index]);
			const values = columns[0].flatMap((_, key) => columns.map((column) => column[key]));
			addTrack(document, animations[clip], {
				node: host,
				path: 'weights',
				times: createTimes(document, times),
				values,
				interpolation,
			});
		}
		for (const node of [...this.targets.keys()].map((index) => this.model.rig.nodes[index])) {
			node.setWeights([]);
			for (const channel of listChannelsOn(node)) if (channel.getTargetPath() === 'weights') disposeChannel(channel);
		}
	}

	private readWeights(node: number): Weight[] {
		const rest = this.model.rig.restWeights.get(node) as Float64Array;
		// For each clip, a row of all the node's weights for each key, or for each third of a cubic key.
		const tables = this.merged.map(({ clip, times, interpolation }) => {
			const track = trackOf(this.model.clips[clip].tracks, node);
			if (interpolation !== 'CUBICSPLINE')
				return times.map((time) => {
					const row = rest.slice();
					if (track) sampleCurve(track, time, row);
					return row;
				});
			return Array.from({ length: 3 * times.length }, (_, third) =>
				rest.map((weight, target) =>
					track ? track.values[third * track.width + target] : third % 3 === 1 ? weight : 0,
				),
			);
		});
		return Array.from(rest, (weight, target) => ({
			rest: weight,
			keys: tables.map((rows) => rows.map((row) => row[target])),
		}));
	}
}
