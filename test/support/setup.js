// Runs before each test file. Nothing here changes a verdict: it only takes less time to reach it.
import { expect } from 'vitest';
import { showManyShapesOfEvent } from '../../src/codec/compat/event-shapes.js';

const bytesOf = ({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength);

/** Vitest lists every index of an array as a key. Typed arrays whose bytes differ are still left to it. */
function sameBytes(a, b) {
	if (!ArrayBuffer.isView(a) || a.constructor !== b?.constructor) return undefined;
	return bytesOf(a).equals(bytesOf(b)) || undefined;
}

// The worker outlives the file, and keeps both.
const DONE = Symbol.for('gltf-rig.test-setup');
if (!globalThis[DONE]) {
	globalThis[DONE] = true;
	expect.addEqualityTesters([sameBytes]);
	showManyShapesOfEvent();
}
