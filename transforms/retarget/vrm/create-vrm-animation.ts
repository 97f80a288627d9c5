// Makes a VRM animation by retargeting a humanoid's clips onto its own skeleton, built anew in VRM's T-pose.
import { type Animation, Document, type Node, type Scene } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { gatherDiagnostics, note } from '../../../extensions/diagnostics/diagnostic.js';
import { fileOption, option, phrase, step } from '../../../extensions/diagnostics/phrase.js';
import { inFile, RigError } from '../../../extensions/diagnostics/rig-error.js';
import type { JsonPath } from '../../../extensions/json/json-field.js';
import { quote } from '../../../extensions/util/text.js';
import { nameOwnClips } from '../../animation/name-clips.js';
import { aFunction, aNumber, checkOptions, type OptionSchemas, requireDocument } from '../../base/options.js';
import { taskOf, WATCHING_OPTIONS } from '../../base/task.js';
import { type Diagnosed, fileOf, type Outcome, type Reporting } from '../../base/transform.js';
import type { Work } from '../../base/work.js';
import { detectHumanoid } from '../../bones/detect-humanoid.js';
import { type HumanBone, REQUIRED_BONES } from '../../bones/human-bones.js';
import { VRM_ANIMATION, vrmNameOf } from '../../bones/vrm-humanoid.js';
import { vectorIn } from '../../edit/vrm-spaces.js';
import { addScaled, type Vector } from '../../math/rotation.js';
import { copyPose, toWorld } from '../../rig/posing.js';
import { Rig } from '../../rig/rig.js';
import { CLIP_SELECTION, type ClipSelection, selectSomeClips } from '../../rig/select-clips.js';
import { findFloor } from '../floor.js';
import { aHumanoidMap, type HumanoidMap, readGiven } from '../humanoid-map.js';
import { findReference } from '../reference-pose.js';
import { Stance } from '../stance.js';
import { Transfer } from '../transfer.js';
import {
	addPlannedClip,
	bodyOf,
	describeRig,
	type PlannedClip,
	planWithoutBody,
	type RetargetedClip,
	type RetargetedRig,
	transferClips,
} from '../transfer-clips.js';
import {
	createAnimationBlock,
	type FaceNodes,
	findFaceNodes,
	lacksBody,
	listFaceNodes,
	openRootBlock,
	readFaceCurves,
} from './animation-block.js';
import { layOutTPose } from './t-pose.js';

/** In metres. A rig whose leg is outside the first two is in another unit, and is given the third. */
const [SHORTEST_LEG, LONGEST_LEG, USUAL_LEG] = [0.1, 3, 0.83];

export interface VrmAnimationOptions extends ClipSelection, Reporting<VrmAnimationReport> {
	/** Names bones that are not detected, in the format of `findHumanoids`. Only its `source` is used. */
	boneMap?: HumanoidMap;
	/** The height of the source's floor, in its world units. By default it is where its feet stand. */
	floor?: number;
}

export interface VrmAnimationReport extends Diagnosed {
	/** The clips of the VRM animation. */
	clips: RetargetedClip[];
	/** The number of humanoid bones that it has. */
	bones: number;
	/** The factor from the source's lengths to metres. */
	scale: number;
	/** What was measured on the source rig. It is absent for an animation of the face only. */
	source?: RetargetedRig;
}

const OPTIONS: OptionSchemas<VrmAnimationOptions> = {
	...CLIP_SELECTION,
	boneMap: aHumanoidMap,
	floor: aNumber(),
};

/**
 * Makes a VRM animation of a humanoid's clips, which any player of `.vrma` files can show on any VRM. The humanoid may
 * have any bone names, axes, bind pose and unit, and is not changed.
 *
 * @example
 * ```ts
 * const animation = await createVrmAnimation(await io.read('library.fbx'), { clips: ['Wave'] });
 * await io.write('wave.vrma', animation);
 * ```
 */
export async function createVrmAnimation(source: Document, options: VrmAnimationOptions = {}): Promise<Document> {
	requireDocument('createVrmAnimation', source);
	const given = checkOptions('createVrmAnimation', { ...OPTIONS, onReport: aFunction, ...WATCHING_OPTIONS }, options);
	const document = new Document().setLogger(source.getLogger());
	const { result, diagnostics } = await taskOf(source).nest(given, 'createVrmAnimation', fileOf(source), (task) =>
		gatherDiagnostics(document, () => task.run(fill(document, source, given))).catch((error) =>
			Promise.reject(inFile(error, fileOf(source))),
		),
	);
	given.onReport?.({ ...result, diagnostics });
	return document;
}

type Places = [JsonPath, Node][];

function* fill(document: Document, source: Document, options: VrmAnimationOptions): Work<Outcome<VrmAnimationReport>> {
	const animations = selectSomeClips(source, options.clips);
	const scene = document.createScene();
	const root = document.getRoot().setDefaultScene(scene);
	const { copyright } = source.getRoot().getAsset();
	if (copyright) root.getAsset().copyright = copyright;

	const face = findFaceNodes(source);
	const body = lacksBody(source) ? undefined : yield* createBody(document, scene, source, animations, face, options);
	const planned = body?.clips ?? planWithoutBody(animations);
	const places = [...(body?.places ?? []), ...copyFace(document, scene, face, planned)];
	createAnimationBlock(document, places, carryGazeOffset(source, body?.stance, body?.scale));

	const names = nameOwnClips({ source, clips: animations });
	const clips = planned.map((clip, index) => addPlannedClip(document, names[index], clip));
	if (clips.length > 1) {
		const text = phrase`Most players show only the first clip, ${quote(names[0])}. Choose another with ${option('clips')}.`;
		note(document, 'VRM_SEVERAL_CLIPS', text);
	}
	return { clips, bones: body?.places.length ?? 0, scale: body?.scale ?? 1, source: body?.taken };
}

function findStance(source: Document, boneMap?: HumanoidMap): Stance {
	const rig = new Rig(source);
	const humanoid = detectHumanoid(source, rig, readGiven(source, rig, boneMap?.source));
	const missing = REQUIRED_BONES.filter((bone) => !humanoid.has(bone));
	if (missing.length > 0) {
		const advice = phrase`Name them in ${fileOption('boneMap')}, as the source's in a map for ${step('retarget')}.`;
		throw new RigError(
			'HUMANOID_INCOMPLETE',
			phrase`a VRM animation needs a humanoid, and these bones were not found: ${missing.join(', ')}. ${advice}`,
		);
	}
	const body = bodyOf({ document: source, rig, humanoid });
	return new Stance(body, findReference(body));
}

function* createBody(
	document: Document,
	scene: Scene,
	source: Document,
	animations: Animation[],
	face: FaceNodes,
	{ boneMap, floor }: VrmAnimationOptions,
) {
	const stance = findStance(source, boneMap);
	const { legLength } = stance;
	const scale = legLength > SHORTEST_LEG && legLength < LONGEST_LEG ? 1 : USUAL_LEG / legLength;
	const { anchor, height } = findFloor(stance, stance, 'source', floor);
	const nodes = new Map<HumanBone, Node>();
	for (const { bone, parent, offset } of layOutTPose(stance, vec3.dot(anchor, stance.up) - height)) {
		const node = document.createNode(vrmNameOf(bone)).setTranslation(addScaled([0, 0, 0], offset, scale));
		((parent && nodes.get(parent)) ?? scene).addChild(node);
		nodes.set(bone, node);
	}

	const rig = new Rig(document);
	const humanoid = new Map([...nodes].map(([bone, node]) => [bone, rig.indexOf(node)]));
	const body = bodyOf({ document, rig, humanoid });
	const transfer = new Transfer(stance, new Stance(body, { from: 'rest-pose', pose: copyPose(body.rest) }), floor);
	const clips = yield* transferClips(transfer, animations, { apart: new Set(listFaceNodes(face)) });
	const places: Places = [...nodes].map(([bone, node]) => [['humanoid', 'humanBones', vrmNameOf(bone)], node]);
	return { stance, scale, clips, places, taken: describeRig(stance, transfer.floors.source) };
}

/** Where the source is a VRM animation itself, its expressions and gaze keep their keys. */
function copyFace(document: Document, scene: Scene, face: FaceNodes, clips: readonly PlannedClip[]): Places {
	const create = (name: string) => {
		const node = document.createNode(name);
		scene.addChild(node);
		return node;
	};
	const expressions = face.expressions.map((expression) => ({ ...expression, node: create(expression.name) }));
	const gaze = face.gaze && create('lookAt');
	for (const { original, tracks } of clips) {
		const curves = readFaceCurves(face, original);
		for (const { name, node } of expressions) {
			const curve = curves.expressions.get(name);
			if (curve) tracks.push({ ...curve, node, path: 'translation' });
		}
		if (gaze && curves.gaze) tracks.push({ ...curves.gaze, node: gaze, path: 'rotation' });
	}
	const places: Places = expressions.map(({ group, name, node }) => [['expressions', group, name], node]);
	return gaze ? [...places, [['lookAt'], gaze]] : places;
}

/** The place of the eyes is given in the head's space, which now has the world's axes. */
function carryGazeOffset(source: Document, stance?: Stance, scale = 1): Vector | undefined {
	const field = openRootBlock(source, VRM_ANIMATION).at('lookAt', 'offsetFromHeadBone');
	if (!field.exists) return undefined;
	const offset = vectorIn(field) as Vector;
	return stance ? addScaled([0, 0, 0], stance.upright(toWorld(stance.pose, stance.at('head'), offset)), scale) : offset;
}
