import type { Document } from '@gltf-transform/core';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { identityTrs } from '../../transforms/math/matrix.js';
import { medianOf, type Plan, planFrames } from '../../transforms/skeleton/apply/plan-frames.js';
import { checkPlan } from '../../transforms/skeleton/apply/refusals.js';
import { type Finding, finding } from './findings.js';

/** A scale nearer to 1 than this troubles no engine. */
const NEAR_UNIT = 1e-3;

function canBeApplied(document: Document, plan: Plan): boolean {
	try {
		checkPlan(document, plan, identityTrs());
		return true;
	} catch (error) {
		if (error instanceof RigError) return false;
		throw error;
	}
}

/** Notes each scale above a skeleton or on its top joint, unless nothing of it could be applied. */
export function checkArmatureScale(document: Document): Finding[] {
	const root = document.getRoot();
	const isScaled = (scale: number[]) => Math.abs(medianOf(scale) - 1) > NEAR_UNIT;
	if (root.listSkins().length === 0 || !root.listNodes().some((node) => isScaled(node.getScale()))) return [];
	const plan = planFrames(document, identityTrs());
	const isPossible = canBeApplied(document, plan);
	return root.listNodes().flatMap((node, index) => {
		const [role, parent] = [plan.get(node)?.role, node.getParentNode()];
		const isTop = role === 'armature' || (role === 'bone' && (!parent || plan.get(parent)?.role !== 'bone'));
		const scale = medianOf(node.getScale());
		if (!isTop || !isScaled(node.getScale()) || scale === 0 || plan.get(node)?.hold.scale) return [];
		const effect = `The skeleton is scaled by ${Number(scale.toPrecision(4))}, and so is whatever an engine attaches to its bones.`;
		const message = isPossible
			? effect
			: `${effect} "skeleton apply" cannot remove this scale, and explains why when it is run.`;
		const fix = isPossible ? 'skeleton apply' : undefined;
		return finding('ARMATURE_SCALED', 'note', `/nodes/${index}/scale`, [node.getName()], message, fix);
	});
}
