// Reads the MOTION of a BVH file. The frames are sized by the numbers that are there, never by the stated count.
import type { Warnings } from '../../../extensions/diagnostics/warnings.js';
import { pluralize } from '../../../extensions/util/text.js';
import type { Work } from '../../../transforms/base/work.js';
import { LIMITS } from '../../codec/limits.js';
import type { Words } from './words.js';

/** In seconds. Within these, every frame has a 32-bit time of its own. */
const [SHORTEST_FRAME, LONGEST_FRAME] = [1e-6, 1e6];
/** The most that one number becomes: a joint's only channel may be a rotation, whose key is four floats. */
const KEY_BYTES = 16;

export interface Motion {
	frames: number;
	/** In seconds. */
	frameTime: number;
	/** Frame after frame. */
	values: Float32Array;
}

export function* readMotion(words: Words, width: number, warnings: Warnings): Work<Motion> {
	if (words.accept('')) {
		warnings.addOnLine(words, 'BVH_NO_MOTION', 'The file ends before its MOTION, so it gives a skeleton and no clip');
		return { frames: 0, frameTime: 0, values: new Float32Array() };
	}
	readLabel(words, 'MOTION');
	readLabel(words, 'FRAMES');
	const stated = words.count();
	const statedAt = { line: words.line };
	words.checkLimit(stated, LIMITS.bvhFrames, 'frames');
	if (!words.accept('FRAMETIME')) readLabel(words, 'FRAME', 'TIME');
	words.accept(':');
	const frameTime = words.number();
	const timeLine = words.line;

	const numbers = words.countRest();
	if (width === 0 && numbers > 0) throw words.error('FILE_MALFORMED', 'frames follow, but no joint has channels.');
	const frames = width && Math.ceil(numbers / width);
	words.checkLimit(frames, LIMITS.bvhFrames, 'frames');
	words.checkLimit(numbers, Math.floor(LIMITS.decodedBytes / KEY_BYTES), 'numbers');
	if (frames > 1 && !(frameTime >= SHORTEST_FRAME && frameTime <= LONGEST_FRAME))
		throw words.error(
			'FILE_MALFORMED',
			`the Frame Time is ${frameTime}, and must be the seconds between frames.`,
			timeLine,
		);
	const values = yield* readFrames(words, frames, width);

	// Exporters often count one frame too many or too few.
	const counts = `states ${pluralize(stated, 'frame')} and has ${frames}`;
	if (width > 0 && frames < stated && (frames === 0 || frames < stated - 1)) throw words.cutShort(`it ${counts}`);
	if (width > 0 && frames !== stated)
		warnings.addOnLine(statedAt, 'BVH_FRAME_COUNT', `The file ${counts}, which are read`);
	return { frames, frameTime, values };
}

function readLabel(words: Words, ...keywords: string[]): void {
	for (const keyword of keywords) words.expect(keyword);
	words.accept(':');
}

/**
 * A frame may be wrapped over lines, and a line may hold several whole frames. Anything else is a number too many or
 * too few, which would shift every later one to another joint.
 */
function* readFrames(words: Words, frames: number, width: number): Work<Float32Array> {
	const values = new Float32Array(frames * width);
	let lastWidth = 0;
	for (let frame = 0; frame < frames; frame++) {
		yield frame / frames;
		let [firstLine, onFirstLine] = [0, 0];
		const misfit = (found: number) => {
			const reason = `a frame has ${pluralize(found, 'number')} on this line, and the joints have ${pluralize(width, 'channel')}.`;
			return words.error('FILE_MALFORMED', reason, firstLine);
		};
		const earlier = words.hasMoreOnLine() ? lastWidth : 0;
		for (let column = 0; column < width; column++) {
			if (frame === frames - 1 && words.accept('')) {
				if (earlier > 0) throw misfit(earlier + onFirstLine);
				throw words.cutShort(`its last frame has ${column} of ${width} numbers`);
			}
			values[frame * width + column] = words.number();
			firstLine ||= words.line;
			if (words.line === firstLine) onFirstLine++;
			else if (earlier > 0) throw misfit(earlier + onFirstLine);
		}
		if (onFirstLine < width && words.hasMoreOnLine()) throw misfit(onFirstLine);
		lastWidth = earlier + onFirstLine;
	}
	return values;
}
