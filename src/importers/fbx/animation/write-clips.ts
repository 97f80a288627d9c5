// Writes a take as a clip. Keys are fitted to each driven property within a tolerance, and a property that holds still
// gets a key at each end. Equal times and equal constant values share one accessor.
import type { Accessor, Animation, Document, Node } from '@gltf-transform/core';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { NamePool } from '../../../../extensions/util/text.js';
import { type FittedKeys, fitKeys, KeyBudget, TOLERANCE } from '../../../../transforms/animation/fit-keys.js';
import type { Work } from '../../../../transforms/base/work.js';
import { addKeys, addTrack, createTimes } from '../../../../transforms/edit/channels.js';
import type { FbxFile } from '../fbx-file.js';
import type { FbxClipReport } from '../report.js';
import type { Span } from './curves.js';
import { type Motion, toSignal } from './signals.js';
import type { Take } from './take.js';

/** Gives each node's properties under a take, one node after another, so that few curves are in memory at once. */
export type Stage = (take: Take) => Iterable<[Node, Motion]>;

export class ClipWriter {
	private readonly budget = new KeyBudget();
	private readonly names = new NamePool();
	private readonly times = new Map<string, Accessor>();
	private readonly held = new Map<string | undefined, Accessor | null | undefined>();

	constructor(
		private readonly document: Document,
		private readonly file: FbxFile,
		private readonly frameRate: number,
	) {}

	/** Undefined for a take that drives nothing, which leaves no clip. */
	*write(take: Take, stage: Stage, defaultName: string): Work<FbxClipReport | undefined> {
		if (!take.hasKeys) return undefined;
		const { span } = take;
		const animation = this.document.createAnimation();
		const [error, betweenFrames] = [0, 1].map(() => ({ degrees: 0, share: 0 }));
		let keys = 0;
		for (const [node, motion] of stage(take)) {
			if (!motion.tracks.some(({ isDriven }) => isDriven)) continue;
			yield;
			const fitted = this.addTrack(animation, node, motion, span);
			const unit = motion.path === 'rotation' ? 'degrees' : 'share';
			error[unit] = Math.max(error[unit], fitted.error);
			betweenFrames[unit] = Math.max(betweenFrames[unit], fitted.departure ?? 0);
			keys += fitted.times.length;
		}
		if (keys === 0) {
			animation.dispose();
			return undefined;
		}
		const name = this.names.claim(take.name || defaultName);
		animation.setName(name);
		if (error.degrees > TOLERANCE.degrees * 1.001 || error.share > TOLERANCE.share * 1.001) {
			const figures = `${Number(error.degrees.toPrecision(2))} degrees and ${error.share.toExponential(1)} of their size`;
			const cause = `Curves that would need too many keys get fewer, with an error of up to ${figures} in`;
			this.file.warnings.addOnLine({}, 'FBX_CURVE_RESAMPLED', cause, name);
		}
		return { name, start: span.start, duration: span.end - span.start, keys, error, betweenFrames };
	}

	private addTrack(animation: Animation, node: Node, motion: Motion, span: Span): FittedKeys {
		const { document, budget } = this;
		const varies = motion.tracks.some(({ curves }) => curves.length > 0);
		const fitted = varies ? fitKeys(toSignal(motion, span, this.frameRate, budget), budget) : hold(motion, span);
		const times = getOrCreate(this.times, fitted.times.join(), () => createTimes(document, fitted.times));
		// Exporters key every property in every take, and most of them hold one of a few values.
		const key = varies ? undefined : `${motion.path} ${fitted.values}`;
		const held = this.held.get(key);
		const channel = held
			? addKeys(document, animation, times, held).setTargetNode(node).setTargetPath(motion.path)
			: addTrack(document, animation, { ...fitted, node, path: motion.path, times });
		if (key) this.held.set(key, channel.getSampler()?.getOutput());
		return fitted;
	}
}

/** A key at each end gives the clip its length, whatever else moves in it. */
function hold(motion: Motion, { start, end }: Span): FittedKeys {
	const times = Math.fround(end - start) > 0 ? [0, end - start] : [0];
	const value = motion.at(start);
	const values = Float32Array.from(times.flatMap(() => value));
	return { times, values, interpolation: 'LINEAR', error: 0 };
}
