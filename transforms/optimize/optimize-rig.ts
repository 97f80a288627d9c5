// A later step can refuse a document that an earlier one has changed. So, as `buildRig` does, `optimizeRig` keeps a
// savepoint to go back to. A job owns its document and throws it away on a refusal, and skips that.
import type { Transform } from '@gltf-transform/core';
import { undoingOnFailure } from '../base/savepoint.js';
import { defineTransform } from '../base/transform.js';
import { OPTIMIZE_OPTIONS, type OptimizeRigOptions } from './options.js';
import { runSteps } from './steps.js';

/**
 * Reduces a model's draw calls and file size, without moving any vertex by more than `maxDeviation`, at rest or in any
 * clip. Run it last. Afterwards the document holds exactly the values that a player will decode, and is compressed when
 * it is written. If a step throws, the document is unchanged.
 *
 * @example
 * ```ts
 * const hero = await io.read('hero.glb');
 * await hero.transform(optimizeRig({ keep: ['Sword'], onReport: ({ after }) => console.log(after.drawCalls) }));
 * await io.write('hero.min.glb', hero);
 * ```
 */
export function optimizeRig(options: OptimizeRigOptions = {}): Transform {
	return defineTransform('optimizeRig', OPTIMIZE_OPTIONS, options, (document, given) =>
		undoingOnFailure(document, () => runSteps(document, given)),
	);
}

/** As `optimizeRig`, for a caller that has no use for the document after a refusal. */
export function optimizeRigInPlace(options: OptimizeRigOptions): Transform {
	return defineTransform('optimizeRig', OPTIMIZE_OPTIONS, options, runSteps);
}
