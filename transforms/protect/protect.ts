// Runs stock transforms without harm to a rig. Before each one, a list of guards disguises or pins whatever it would
// damage, and each guard returns a function that undoes that. These are called in reverse order afterwards.
import type { Document, Transform, TransformContext } from '@gltf-transform/core';
import * as v from 'valibot';
import { checkArgument, requireDocument } from '../base/options.js';
import { isOwnTransform } from '../base/transform.js';
import { keepNormalisedDense } from '../edit/data.js';
import { keepCollisionMeshSizes } from './collision-meshes.js';
import type { Guard } from './guard.js';
import { declareAttributes, linkNamedMaterials, textureMaterials } from './materials.js';
import { hideFromSimplifying, markMeshes } from './meshes.js';
import { hideFromInstancing, pinNodes, watchFloor } from './nodes.js';
import { anchorPointerChannels } from './pointer-channels.js';
import { listReferences } from './references.js';
import { exposeMatrices, hideInfluences } from './skins.js';
import { declareColours, hideBodyIds, hideFromFolding, keepCoreFormats } from './textures.js';
import { hideFromQuantizing } from './unquantized.js';

const aTransform = v.function('transforms as its arguments');

/** Put on in this order, and lifted in the reverse. Those that take meshes out of sight come last. */
const GUARDS: Guard[] = [
	linkNamedMaterials,
	watchFloor,
	anchorPointerChannels,
	pinNodes,
	keepCollisionMeshSizes,
	exposeMatrices,
	keepCoreFormats,
	hideBodyIds,
	hideFromFolding,
	declareColours,
	declareAttributes,
	textureMaterials,
	hideInfluences,
	markMeshes,
	hideFromInstancing,
	hideFromSimplifying,
	hideFromQuantizing,
];

/**
 * Runs glTF-Transform's own transforms without damaging articulated nodes, attach points, gl_avatar links, body-id
 * textures, skin weights, physics or third-party extensions such as VRM. Its temporary guards are removed even if a
 * transform throws. Pass each transform as a separate argument, because some guards depend on its name.
 *
 * @example
 * ```ts
 * await document.transform(protect(flatten(), join(), quantize()), strictSkins());
 * ```
 */
export function protect(...transforms: Transform[]): Transform {
	for (const transform of transforms) checkArgument('protect', aTransform, transform);
	const guarded = async (document: Document, context?: TransformContext): Promise<void> => {
		requireDocument('protect', document);
		// Stock transforms skip work that they see a later one will do.
		const stack = transforms.length === 1 && context ? context.stack : transforms.map(({ name }) => name);
		for (const transform of transforms) await runGuarded(document, transform, { stack });
	};
	return Object.defineProperty(guarded, 'name', { value: transforms.length === 1 ? transforms[0].name : 'protect' });
}

async function runGuarded(document: Document, transform: Transform, context: TransformContext): Promise<void> {
	const lifts: (() => void)[] = [];
	try {
		if (!isOwnTransform(transform)) {
			const step = { name: transform.name, references: listReferences(document) };
			for (const guard of GUARDS) lifts.unshift(guard(document, step));
		}
		await transform(document, context);
	} finally {
		for (const lift of lifts) lift();
		keepNormalisedDense(document);
	}
}
