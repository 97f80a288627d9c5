import type { Extension } from '@gltf-transform/core';
import { AGIArticulations } from './agi-articulations/articulations.js';
import { AGIStkMetadata } from './agi-stk-metadata/stk-metadata.js';
import { GLAvatar } from './gl-avatar/avatar.js';
import { KHRImplicitShapes } from './khr-implicit-shapes/implicit-shapes.js';
import { KHRPhysicsRigidBodies } from './khr-physics-rigid-bodies/rigid-bodies.js';
import { KHRSkinStrict } from './khr-skin-strict/skin-strict.js';

/**
 * The extension classes of gltf-rig, to register on glTF-Transform's own `NodeIO` or `WebIO`. `createIO` registers them
 * itself.
 *
 * @example
 * ```ts
 * const io = new WebIO().registerExtensions([...ALL_EXTENSIONS, ...RIG_EXTENSIONS]);
 * ```
 */
export const RIG_EXTENSIONS: (typeof Extension)[] = [
	AGIArticulations,
	AGIStkMetadata,
	GLAvatar,
	KHRImplicitShapes,
	KHRPhysicsRigidBodies,
	KHRSkinStrict,
];
