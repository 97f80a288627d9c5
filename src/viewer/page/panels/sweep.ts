import type { Clip } from '../../../../transforms/rig/clip.js';
import type { Instance } from '../../../../transforms/rig/snapshot.js';
import type { Comparison, Stray } from '../comparison.js';

const MOST_KEYS = 120;
/** The page gets a turn after this much work. */
const SLICE_MILLISECONDS = 25;

/** A comparison through the whole of one clip, worked out in the background. */
export class Sweep {
	/** The largest distance at each time so far. */
	readonly points: [time: number, distance: number][] = [];
	/** The largest distance of each vertex so far. */
	readonly worst = new Map<Instance, Float32Array>();
	/** The worst vertex of each mesh so far. */
	readonly strays = new Map<string, Stray>();
	isCancelled = false;

	constructor(
		readonly comparison: Comparison,
		readonly clip: Clip,
		/** A's name for the one mesh that counts, if not all do. */
		readonly label?: string,
	) {
		for (const [instance, { length }] of comparison.distances) this.worst.set(instance, new Float32Array(length));
	}

	/** `peaks` are times that must not be missed. */
	async run(peaks: readonly number[]): Promise<void> {
		const { comparison, clip } = this;
		let pauseAt = 0;
		for (const time of [...comparison.timesOf(clip, MOST_KEYS), ...peaks].sort((a, b) => a - b)) {
			if (performance.now() > pauseAt) {
				await new Promise((resolve) => setTimeout(resolve));
				pauseAt = performance.now() + SLICE_MILLISECONDS;
			}
			if (this.isCancelled) return;
			this.points.push([time, comparison.measure(comparison.at(clip, time), this.label)]);
			for (const [label, stray] of comparison.strays)
				if (stray.distance > (this.strays.get(label)?.distance ?? 0)) this.strays.set(label, stray);
			for (const [instance, worst] of this.worst) {
				const distances = comparison.distances.get(instance) as Float32Array;
				for (let vertex = 0; vertex < worst.length; vertex++)
					worst[vertex] = Math.max(worst[vertex], distances[vertex]);
			}
		}
	}

	/** The curve, with `top` at the top of the canvas, and a line at `time`. */
	plot(canvas: HTMLCanvasElement, top: number, time: number): void {
		const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side * devicePixelRatio);
		const pen = Object.assign(canvas, { width, height }).getContext('2d') as CanvasRenderingContext2D;
		const x = (at: number) => (width * at) / (this.clip.duration || 1);
		pen.moveTo(0, height);
		for (const [at, distance] of this.points) pen.lineTo(x(at), height * (1 - 0.92 * Math.min(1, distance / top)));
		pen.lineTo(x(this.points.at(-1)?.[0] ?? 0), height);
		pen.fillStyle = '#5aa9ff99';
		pen.fill();
		pen.fillStyle = '#ffb340';
		pen.fillRect(Math.min(x(time), width - 2), 0, 2, height);
	}
}
