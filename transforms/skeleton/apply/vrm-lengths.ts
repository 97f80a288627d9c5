// A VRM's springs, colliders and gaze under a change of its nodes' spaces, and of its size and heading.
import type { Document } from '@gltf-transform/core';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import type { JsonField } from '../../../extensions/json/json-field.js';
import { targetOf } from '../../../extensions/passthrough/open-block.js';
import { passthroughValuesOf } from '../../../extensions/passthrough/properties.js';
import { editBlock } from '../../edit/references.js';
import { moveVrm0Vector, scaleNumbers, VRM_CARRIERS, vectorIn } from '../../edit/vrm-spaces.js';
import { compose, isNearIdentity } from '../../math/matrix.js';
import { rotate, rotationMatrix } from '../../math/rotation.js';
import { type Frame, isIdentity } from './key-maps.js';
import type { Plan } from './plan-frames.js';

/** In VRM 0, the value of `_OutlineWidthMode` with which the width is a length in the world. */
const WORLD_OUTLINE = 1;

function turnGravity(block: JsonField, { rotation }: Frame): void {
	for (const gravity of block.select('springs/*/joints/*/gravityDir'))
		gravity.replace(rotate(rotation, vectorIn(gravity)));
	for (const gravity of block.select('secondaryAnimation/boneGroups/*/gravityDir'))
		moveVrm0Vector(gravity, rotationMatrix(rotation));
}

function scaleVrm0Outlines(block: JsonField, scale: number): void {
	for (const numbers of block.select('materialProperties/*/floatProperties'))
		if (numbers.at('_OutlineWidthMode').value === WORLD_OUTLINE) scaleNumbers([numbers.at('_OutlineWidth')], scale);
}

export function carryVrm(document: Document, plan: Plan, world: Frame): void {
	const isTurned = !isNearIdentity(rotationMatrix(world.rotation));
	const [scale] = world.scale;
	const frames = new Map<unknown, Frame>(
		[...plan].filter(([, { frame }]) => !isIdentity(frame)).map(([node, { frame }]) => [node, frame]),
	);
	const conversionOf = (node: unknown) => (frames.has(node) ? compose(frames.get(node) as Frame) : undefined);
	for (const value of passthroughValuesOf(document.getRoot())) {
		const { extension } = value.getContent();
		const carry = VRM_CARRIERS.get(extension);
		if (!carry) continue;
		editBlock(value, (block) => {
			carry(block, { scale, conversionOf });
			if (isTurned) turnGravity(block, world);
			scaleVrm0Outlines(block, scale);
			if (block.select('secondaryAnimation/boneGroups/*/bones/*').some((bone) => frames.has(targetOf(bone)))) {
				const finding = 'VRM 0 gives the last bone of each spring a length of 7 cm, which cannot be scaled';
				note(document, 'VRM_SPRING_CHANGED', `${finding}, so the tips swing differently.`);
			}
		});
		if (isTurned && extension !== 'VRMC_springBone') {
			const axis = extension === 'VRM' ? '-Z' : '+Z';
			warn(document, 'VRM_REST_POSE_CHANGED', `The model is turned. Loaders of this VRM expect it to face ${axis}.`);
		}
	}
}
