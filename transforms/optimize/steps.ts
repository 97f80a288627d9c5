// The steps of `optimizeRig`, in order. The exact ones come first, then the losses that options ask for, and last the
// rounding, which spends what is left of the allowance. What is rounded stays in the document as a player will decode
// it, so the measurement at the end is that of the file.
import type { Document, Node } from '@gltf-transform/core';
import { avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { taskOf } from '../base/task.js';
import type { Outcome } from '../base/transform.js';
import { inStage } from '../base/work.js';
import { matchNodes } from '../edit/find-node.js';
import { type Deviation, EXACT } from '../measure/deviation.js';
import { refuseDeviation } from '../measure/gate.js';
import { repairDocument } from '../repair/repair-rig.js';
import { pruneJoints } from '../skeleton/prune/prune-joints.js';
import { strictSkins } from '../skin/strict-skins.js';
import { packAtlas } from './atlas/pack-atlas.js';
import { Baseline } from './baseline.js';
import { cleanUpInput, shareEqualAccessors } from './clean-up.js';
import { compressClips } from './clips/compress-clips.js';
import { defaultCompression, setCompression } from './compression.js';
import { packGeometry } from './geometry/pack-geometry.js';
import { joinMeshes } from './join/join-meshes.js';
import type { Kept } from './join/node-roles.js';
import { uniteSkins } from './join/unite-skins.js';
import { DEFAULT_DEVIATION, type OptimizeRigOptions, type OptimizeRigReport, type OptimizeSteps } from './options.js';
import { measureRenderCost } from './render-cost.js';
import { simplifyMeshes } from './simplify/simplify-meshes.js';
import { shrinkTextures } from './textures.js';

/** A clip that flings a prop away makes the model large, and should not make its other clips coarse. */
const MOST_GROWTH = 1.25;

/** What may still be spent, as a share of the model's size. */
class Allowance {
	/** By the losses that options asked for. */
	lost = 0;
	private readonly given?: number;

	constructor(maxDeviation?: number) {
		this.given = maxDeviation === Infinity ? undefined : maxDeviation;
	}

	get left(): number {
		return this.given === undefined ? DEFAULT_DEVIATION : Math.max(0, this.given - this.lost);
	}

	/** Counts a loss that was asked for, or the worst of several that are shown by turns. Only a bound that the user gave can refuse it. */
	lose(...losses: (Deviation | null | undefined)[]): void {
		if (this.given !== undefined) for (const loss of losses) refuseDeviation(loss ?? null, Math.max(EXACT, this.left));
		this.lost += Math.max(0, ...losses.map((loss) => loss?.maxRelative ?? 0));
	}
}

/** Whether it is a gl_avatar file that others are merged with, and count on its nodes, joint lists and materials. */
function isAvatarPart(document: Document): boolean {
	return avatarOf(document) !== null;
}

function findKept(document: Document, globs: readonly string[]): Kept {
	const nodes = globs.flatMap((glob) => matchNodes(document.getRoot().listNodes(), glob));
	return { nodes: new Set(nodes), meshes: new Set(nodes.map((node) => node.getMesh())) };
}

/** The kept nodes, and the children to which a strict skin has handed their meshes. */
function withHandedMeshes({ nodes, meshes }: Kept): Set<Node> {
	const children = [...nodes].flatMap((node) => node.listChildren());
	return new Set([...nodes, ...children.filter((child) => child.getMesh() && meshes.has(child.getMesh()))]);
}

export async function runSteps(document: Document, options: OptimizeRigOptions): Promise<Outcome<OptimizeRigReport>> {
	const { keep = [], maxJoints } = options;
	const kept = findKept(document, keep);
	const compress = options.compress ?? defaultCompression(document);
	const allowance = new Allowance(options.maxDeviation);
	const before = measureRenderCost(document);
	const steps: OptimizeSteps = {};
	const prune = pruneJoints({
		keep,
		maxJoints,
		onReport: ({ diagnostics: _, ...report }) => Object.assign(steps, { joints: report }),
	});
	const task = taskOf(document);
	const isWhole = !isAvatarPart(document);

	// 1. Exact steps, on materials and on the skeleton.
	await task.stage('cleaning up');
	repairDocument(document);
	await cleanUpInput(document, !isWhole, kept);
	if (isWhole) await strictSkins({ conflicts: 'helpers' })(document);
	const atlas = options.atlas ? await packAtlas(document, { ...options, kept: withHandedMeshes(kept) }) : undefined;
	if (atlas) steps.atlas = atlas.report;
	const isSkinned = document
		.getRoot()
		.listNodes()
		.some((node) => node.getSkin());
	if (isWhole && isSkinned && maxJoints === undefined) await prune(document);

	// 2. Joining, which is exact too.
	if (isWhole) await taskOf(document).run(uniteSkins(document, kept));
	let baseline = new Baseline(document);
	if (isWhole) steps.join = await taskOf(document).run(joinMeshes(document, baseline, kept));

	// 3. Losses that were asked for. Each is measured by its own step, and rounding is measured from what they leave.
	const simplifies = options.triangles !== undefined || Boolean(options.lods?.length);
	const loses = maxJoints !== undefined || simplifies;
	if (loses) refuseDeviation(await taskOf(document).run(baseline.measure()), Math.max(EXACT, allowance.left));
	const hasJoints = !isWhole || document.getRoot().listSkins().length > 0;
	if (maxJoints !== undefined && hasJoints) await prune(document);
	allowance.lose(steps.joints?.deviation);
	if (simplifies) steps.simplify = await simplifyMeshes(document, options);
	allowance.lose(...(steps.simplify?.levels ?? []).map(({ deviation }) => deviation));
	if (loses) baseline = new Baseline(document);

	// 4. Rounding: geometry first, and then the clips with what that leaves.
	await task.stage('packing geometry');
	let deviation = await packGeometry(document, baseline, {
		maxDeviation: allowance.left,
		compression: compress,
		uvStep: atlas?.uvStep,
	});
	if (document.getRoot().listAnimations().length > 0) {
		// A model is largest in some clip. Other times are tried once the keys have changed, so that is not counted in full.
		const size = Math.min(MOST_GROWTH * baseline.size, Math.max(baseline.size, 0.95 * deviation.size));
		steps.clips = await taskOf(document).run(
			inStage(
				'compressing clips',
				compressClips(document, {
					maxDeviation: Math.max(0, allowance.left - deviation.max / size),
					size: baseline.model.drawn.length > 0 ? size : undefined,
					isPacked: compress === 'meshopt',
					keep: kept.nodes,
				}),
			),
		);
		deviation = await taskOf(document).run(baseline.measure());
	}

	// 5. The proof.
	refuseDeviation(deviation, Math.max(EXACT, allowance.left));

	// 6. What moves no vertex.
	await task.stage('converting images');
	await shrinkTextures(document, options);
	await task.stage('sharing data');
	await shareEqualAccessors(document);
	setCompression(document, compress);
	const totalDeviation = allowance.lost + deviation.maxRelative;
	return { before, after: measureRenderCost(document), compress, steps, deviation, totalDeviation };
}
