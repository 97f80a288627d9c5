// Moves the transforms above a skeleton, and the scales in it, into the data below.
//
// Each node gets a new space: its world matrix W becomes G·W·D⁻¹, where G resizes and turns the model, and the frame D
// is the same at all times. Whatever is given in the node's space is multiplied by D: its children, its mesh, its
// inverse bind matrices and the lengths of its extensions. So all of it ends up at G times where it was.

import { type Document, Logger, type Node, type Transform } from '@gltf-transform/core';
import { quat } from 'gl-matrix';
import { copyOfDocument } from '../../base/copy.js';
import { defineTransform, type Outcome } from '../../base/transform.js';
import type { Work } from '../../base/work.js';
import { setTrs } from '../../edit/nodes.js';
import { compose } from '../../math/matrix.js';
import type { Rotation } from '../../math/rotation.js';
import { compareSnapshots, type Deviation, EXACT } from '../../measure/deviation.js';
import { warnOfDeviation } from '../../measure/gate.js';
import { Pose } from '../../rig/pose.js';
import { Rig } from '../../rig/rig.js';
import { RigSnapshot } from '../../rig/snapshot.js';
import { chooseBindSpaces } from './bind-space.js';
import { labelsOf, reportKept, warnOfUnknownLengths } from './kept-transforms.js';
import { type Frame, isIdentity } from './key-maps.js';
import { checkLengths, listLengths, scaleLengths, scaleStages, warnOfSharedVolumes } from './lengths.js';
import { moveBindMatrices, moveMeshes } from './move-meshes.js';
import { moveKeys, moveNodes } from './move-nodes.js';
import { APPLY_OPTIONS, type ApplyTransformsOptions, type ApplyTransformsReport } from './options.js';
import { scalePhysics } from './physics-lengths.js';
import { type Plan, planFrames } from './plan-frames.js';
import { checkPlan } from './refusals.js';
import { carryVrm } from './vrm-lengths.js';

/** A bone's scale this near 1 is an exporter's rounding. It becomes 1 if the model then moves by under `EXACT / 2`. */
const ROUNDED_SCALE = 1e-4;

/**
 * Resets the nodes above each skeleton to the identity, and gives its joints a scale of 1. Meshes, morph targets,
 * inverse bind matrices, props, clips and lengths in extensions are adjusted, so the model looks and moves as before. A
 * transform that cannot be applied, such as a non-uniform scale above a rotating joint, remains and is reported.
 *
 * @example
 * ```ts
 * await document.transform(applyTransforms());
 * await document.transform(applyTransforms({ scale: 1.1, turn: 180 }));
 * ```
 */
export function applyTransforms(options: ApplyTransformsOptions = {}): Transform {
	return defineTransform('applyTransforms', APPLY_OPTIONS, options, apply);
}

function* apply(
	document: Document,
	{ scale = 1, turn = 0 }: ApplyTransformsOptions,
): Work<Outcome<ApplyTransformsReport>> {
	// 1. Plan, and refuse before anything changes.
	const rotation = quat.fromEuler([0, 0, 0, 1], 0, turn % 360, 0) as Rotation;
	const world: Frame = { translation: [0, 0, 0], rotation, scale: [scale, scale, scale] };
	const plan = planFrames(document, world);
	const lengths = listLengths(document, plan, scale);
	checkPlan(document, plan, world);
	checkLengths(lengths);
	const spaces = chooseBindSpaces(document.getRoot().listSkins(), new Pose(new Rig(document)), plan, world);
	const expected = snapshotInWorld(document, plan);

	// 2. Move the rig.
	const nodes = moveNodes(plan);
	const channelsChanged = moveKeys(document, plan);
	const skinsChanged = moveBindMatrices(document, plan, spaces);
	const meshesChanged = moveMeshes(document, plan, spaces);

	// 3. Move what the extensions hold.
	scaleLengths(document, lengths);
	scaleStages(document, plan);
	scalePhysics(document, plan, scale);
	carryVrm(document, plan, world);
	warnOfSharedVolumes(document, plan);
	warnOfUnknownLengths(document, plan);

	// 4. Measure, and say what stays.
	const labelOf = labelsOf(document);
	const { rounded, deviation } = yield* roundAndMeasure(document, plan, expected);
	if (deviation) warnOfDeviation(document, deviation, 'The result is rounded to 32-bit floats');
	return {
		scale,
		turn,
		applied: nodes.filter((node) => plan.get(node)?.role === 'armature').map(labelOf),
		nodesChanged: new Set([...nodes, ...rounded]).size,
		meshesChanged,
		skinsChanged,
		channelsChanged,
		kept: reportKept(document, plan),
		deviation,
	};
}

/** The model as it is, but resized and turned by a new node above each of its trees. */
function snapshotInWorld(document: Document, plan: Plan): RigSnapshot {
	const arrivals = document
		.getRoot()
		.listNodes()
		.map((node) => (node.getParentNode() ? undefined : plan.get(node)?.arriving));
	if (arrivals.every((arriving) => !arriving || isIdentity(arriving))) return RigSnapshot.sharing(document);
	const copy = copyOfDocument(document).setLogger(new Logger(Logger.Verbosity.SILENT));
	const root = copy.getRoot();
	const shown = new Map(root.listScenes().map((scene) => [scene, scene.listChildren()]));
	for (const [index, node] of root.listNodes().entries()) {
		const arriving = arrivals[index];
		// With no name, it would be paired with an unnamed node of the model.
		if (arriving) setTrs(copy.createNode('resized and turned world'), arriving).addChild(node);
	}
	for (const [scene, tops] of shown) for (const top of tops) scene.addChild(top.getParentNode() ?? top);
	return RigSnapshot.sharing(copy);
}

/** All scales are rounded or none, so that a second run finds nothing more to do. */
function* roundAndMeasure(
	document: Document,
	plan: Plan,
	expected: RigSnapshot,
): Work<{ rounded: Node[]; deviation: Deviation | null }> {
	const spaces = new Map([...plan].map(([node, { frame }]) => [node, compose(frame)]));
	const measure = () => compareSnapshots(expected, RigSnapshot.sharing(document), { keepsVertexOrder: true, spaces });
	const missOf = (node: Node) => Math.max(...node.getScale().map((size) => Math.abs(size - 1)));
	const rounded = [...plan]
		.filter(([node, { role }]) => role !== 'other' && missOf(node) > 0 && missOf(node) <= ROUNDED_SCALE)
		.map(([node]) => node);
	const scales = rounded.map((node) => node.getScale());
	for (const node of rounded) node.setScale([1, 1, 1]);
	if (rounded.length > 0 && (yield* measure()).maxRelative <= EXACT / 2) return { rounded, deviation: null };
	for (const [index, node] of rounded.entries()) node.setScale(scales[index]);
	const deviation = yield* measure();
	return { rounded: [], deviation: deviation.maxRelative > EXACT ? deviation : null };
}
