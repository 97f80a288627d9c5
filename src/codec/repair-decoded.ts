// Finishes the repairs that need decoded data.
import type { Accessor, Document, Node, ReaderContext, Skin } from '@gltf-transform/core';
import { articulationOf } from '../../extensions/agi-articulations/articulations.js';
import type { Notify } from '../../extensions/diagnostics/warnings.js';
import { avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { setArticulation } from '../../transforms/articulation/bake-node.js';
import { describeShift, shiftToZero } from '../../transforms/edit/negative-times.js';
import { carryBelow, NodeMaker, setJoints } from '../../transforms/edit/nodes.js';
import { Bounds } from '../../transforms/math/bounds.js';
import { areEqual, matrixAt } from '../../transforms/math/matrix.js';
import { inverseBindMatricesOf } from '../../transforms/rig/accessors.js';
import { setMatrices } from '../../transforms/skin/join-skins.js';
import { rewriteMeshes } from '../../transforms/skin/rewrite-meshes.js';
import type { Unfinished } from './repair-json.js';

export function repairDecoded(
	document: Document,
	context: ReaderContext,
	{ shears, standIns }: Unfinished,
	notify: Notify,
): void {
	noticeWrongBounds(context, notify);
	const maker = new NodeMaker(document);
	const standInNodes = new Set(standIns.map((index) => context.nodes[index]));
	if (standInNodes.size > 0) for (const skin of context.skins) foldStandIns(maker, skin, standInNodes);
	for (const [index, rotation] of shears) {
		const node = context.nodes[index];
		const articulation = articulationOf(node);
		const [child] = carryBelow(maker, node, [rotation]);
		if (!articulation) continue;
		setArticulation(node, null);
		setArticulation(child, articulation);
	}
	for (const [index, clip] of context.animations.entries()) {
		const shift = shiftToZero(document, clip);
		if (shift > 0) notify('KEY_TIME_NEGATIVE', `/animations/${index}`, describeShift(shift));
	}
}

/** The lows, then the highs. Positions are the bulk, and `Bounds` takes a fraction of the stock time for them. */
function listBounds(accessor: Accessor): number[] {
	if (accessor.getType() !== 'VEC3') return [...accessor.getMin([]), ...accessor.getMax([])];
	const { low, high } = new Bounds().add(accessor.getArray() ?? []);
	return [...low, ...high];
}

function noticeWrongBounds({ jsonDoc: { json }, accessors }: ReaderContext, notify: Notify): void {
	for (const [index, { min, max, bufferView }] of (json.accessors ?? []).entries()) {
		if (bufferView === undefined || !Array.isArray(min) || !Array.isArray(max)) continue;
		const actual = listBounds(accessors[index]);
		if ([...min, ...max].every((bound, k) => Math.abs(bound - actual[k]) <= 1e-5 * Math.max(1, Math.abs(actual[k]))))
			continue;
		notify('ACCESSOR_BOUNDS', `/accessors/${index}`, 'its min and max do not match its data. They are recomputed.');
	}
}

/** A repeat with the joint's own matrix becomes that joint. One with another matrix stays, as a child of it. */
function foldStandIns(maker: NodeMaker, skin: Skin, standIns: ReadonlySet<Node>): void {
	const avatar = avatarOf(maker.document);
	// Content files count on every slot of an exposed list.
	const isExposed = avatar?.listSkinNames().some((name) => avatar.getSkin(name) === skin);
	const joints = skin.listJoints();
	const matrices = inverseBindMatricesOf(skin);
	const slots = new Uint32Array(joints.length);
	const kept: number[] = [];
	for (const [slot, joint] of joints.entries()) {
		const parent = standIns.has(joint) ? joint.getParentNode() : null;
		const first = parent ? joints.indexOf(parent) : -1;
		const folds = first >= 0 && !isExposed && areEqual(matrixAt(matrices, first), matrixAt(matrices, slot));
		slots[slot] = folds ? slots[first] : kept.push(slot) - 1;
		if (folds) joint.dispose();
		else if (parent) joint.setName(maker.claimName(`${parent.getName()}_bind`));
	}
	if (kept.length === joints.length) return;
	rewriteMeshes(maker.document, new Map([[skin, { slots }]]));
	setJoints(
		skin,
		kept.map((slot) => joints[slot]),
	);
	setMatrices(
		maker.document,
		skin,
		kept.map((slot) => matrixAt(matrices, slot)),
	);
}
