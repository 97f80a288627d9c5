// Brings each skeleton down to a number of joints.
//
// Left and right joints go as pairs, and a joint that something needs stays. Those rules are loosened one by one until
// enough joints are free to go. A search then chooses the ones whose removal costs the skin least.
import { option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { pluralize } from '../../../extensions/util/text.js';
import { inStage, mapWork, type Work } from '../../base/work.js';
import { findMirrorPairs } from '../../bones/mirror-pairs.js';
import { invert } from '../../math/matrix.js';
import { listKeyValues } from '../../rig/clip.js';
import { HARMLESS_SHEAR, unevennessOf } from './fold-trs.js';
import { describeHeld, HOLD_KINDS, type HoldKind, SOFT_HOLDS } from './hold-kinds.js';
import type { Holds } from './holds.js';
import { findIdleBones } from './idle-bones.js';
import type { Removal } from './removal.js';
import { RemovalCost } from './removal-cost.js';
import type { StandIns } from './reweigher.js';
import { chooseJoints, type Group } from './search.js';
import { SkinSurface } from './skin-surface.js';
import { listVrmDependents } from './vrm-links.js';

/** What the weights of one skeleton are fitted with. */
export interface Refit {
	surface: SkinSurface;
	standIns: StandIns;
}

/** What a search may not do, from the most careful to the least. */
interface Leeway {
	lifted: readonly HoldKind[];
	breaksDependents?: boolean;
	breaksPairs?: boolean;
}

const LEEWAYS: readonly Leeway[] = [
	...SOFT_HOLDS.map((_, count) => ({ lifted: SOFT_HOLDS.slice(0, count) })),
	{ lifted: SOFT_HOLDS },
	{ lifted: SOFT_HOLDS, breaksDependents: true },
	{ lifted: SOFT_HOLDS, breaksDependents: true, breaksPairs: true },
];

export class JointBudget {
	private readonly skeletons: number[][];
	private readonly partners: Map<number, number>;

	constructor(
		private readonly removal: Removal,
		private readonly holds: Holds,
		private readonly most: number,
	) {
		const { armature } = removal;
		if (armature.borrowsJoints) {
			const finding = 'this is a content file, whose meshes are skinned to the joints of its skeleton file';
			throw new RigError('SKELETON_IN_USE', phrase`${finding}. Merge the two before you use ${option('maxJoints')}.`);
		}
		this.skeletons = armature.listSkeletons();
		const { rig, jointAbove: above, humanoid, rest } = armature;
		const sided = { rig, above, humanoid, placeOf: (joint: number) => rest.position(joint) };
		this.partners = new Map(this.skeletons.flatMap((joints) => [...findMirrorPairs(sided, joints)]));
		for (const joint of armature.weighted) if (!invert(armature.rest.world(joint))) holds.add(joint, 'flattened');
	}

	/** As `findIdleBones`, but a joint stays if its partner does. */
	findIdle(): Set<number> {
		const spared = new Set<number>();
		for (;;) {
			const idle = findIdleBones(this.removal, this.holds, spared);
			const stays = (joint?: number) => joint !== undefined && !idle.has(joint) && !this.removal.gone.has(joint);
			const lone = [...idle].filter((joint) => stays(this.partners.get(joint)));
			if (lone.length === 0) return idle;
			for (const joint of lone) spared.add(joint);
		}
	}

	/** Adds to the removal until no skeleton has too many joints. */
	*enforce(): Work<Refit[]> {
		const { armature, gone } = this.removal;
		const heirs = this.removal.listHeirs();
		const searches = this.skeletons.flatMap((own) => {
			// A node that takes the weights of a named root becomes a joint.
			const added = own.filter((joint) => gone.has(joint) && armature.weighted.has(joint)).map((joint) => heirs[joint]);
			const joints = [...new Set([...added, ...own])].sort((a, b) => a - b);
			const left = joints.filter((joint) => !gone.has(joint));
			return left.length > this.most ? [{ joints, left, ...this.findLeeway(left) }] : [];
		});
		const { holds, most } = this;
		const choosing = mapWork(searches, function* ({ joints, left, groups, dependents }): Work<Refit> {
			const surface = new SkinSurface(armature, holds, joints);
			const cost = new RemovalCost(surface, (joint) => heirs[joint]);
			const before = joints.filter((joint) => gone.has(joint));
			const costOf = (chosen: ReadonlySet<number>) => cost.of(new Set([...before, ...chosen]));
			for (const joint of yield* chooseJoints({ groups, dependents, costOf, excess: left.length - most }))
				gone.add(joint);
			return { surface, standIns: cost.findStandIns(gone) };
		});
		return yield* inStage('choosing joints', choosing);
	}

	/** The groups that may go, with the least leeway that is enough. */
	private findLeeway(joints: readonly number[]) {
		const { holds, most, partners } = this;
		const { armature, gone } = this.removal;
		const all = this.listDependents(joints);
		const firmHoldOf = (joint: number, lifted: readonly HoldKind[]) =>
			armature.joints.has(joint) ? holds.of(joint).find((kind) => !lifted.includes(kind)) : 'root';
		for (const { lifted, breaksDependents, breaksPairs } of LEEWAYS) {
			const dependents = breaksDependents ? new Map<number, number[]>() : all;
			const groupOf = (joint: number): Group => {
				const partner = breaksPairs ? undefined : partners.get(joint);
				return partner === undefined || gone.has(partner) ? [joint] : [joint, partner].sort((a, b) => a - b);
			};
			const free = new Set(joints.filter((joint) => !firmHoldOf(joint, lifted)));
			const isBound = (joint: number) =>
				[...groupOf(joint), ...(dependents.get(joint) ?? [])].some((other) => !free.has(other));
			for (let bound = [...free].filter(isBound); bound.length > 0; bound = [...free].filter(isBound))
				for (const joint of bound) free.delete(joint);
			if (joints.length - free.size > most) continue;
			return { groups: [...free].filter((joint) => groupOf(joint)[0] === joint).map(groupOf), dependents };
		}
		const held = joints.filter((joint) => firmHoldOf(joint, SOFT_HOLDS));
		const reasons = describeHeld(armature, held, (joint) => HOLD_KINDS[firmHoldOf(joint, SOFT_HOLDS) ?? 'root'].reason);
		const finding = `${pluralize(held.length, 'joint')} of one skeleton must stay`;
		throw new RigError(
			'SKELETON_IN_USE',
			phrase`the ${option('maxJoints')} of ${most} cannot be reached, since ${finding}. ${reasons} Raise the number, or name some of them in ${option('remove')}.`,
		);
	}

	/** For each joint, those that cannot stay without it: what VRM asks, and what its scale would shear. */
	private listDependents(joints: readonly number[]): Map<number, number[]> {
		const { armature, gone } = this.removal;
		const { document, rig, tracks } = armature;
		const isLeft = (node: number) => armature.joints.has(node) && !gone.has(node);
		const dependents = new Map(
			listVrmDependents(document).map(([node, others]) => [
				rig.indexOf(node),
				others.map((other) => rig.indexOf(other)).filter(isLeft),
			]),
		);
		for (const joint of joints) {
			const scales = [rig.nodes[joint].getScale(), ...tracks.listCurves(joint, ['scale']).flatMap(listKeyValues)];
			if (scales.some((scale) => unevennessOf(scale) > HARMLESS_SHEAR))
				dependents.set(joint, rig.withDescendants([joint]).slice(1).filter(isLeft));
		}
		return dependents;
	}
}
