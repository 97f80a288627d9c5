// Samples a clip at one time, and writes the values into the nodes. A clip that relied on an old rest value gets a
// constant track that holds it. A static pose instead applies the morph targets and skins to the vertices, and removes
// the clips.
import type { AnimationChannel, Document, Node, Transform } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { checkUnusedByGraph, listGraphLinks } from '../../extensions/passthrough/behaviour.js';
import { pluralize } from '../../extensions/util/text.js';
import { defineTransform, type Outcome } from '../base/transform.js';
import { disposeClip } from '../edit/channels.js';
import { holdRest, type RestChange } from '../edit/hold-rest.js';
import { setTrs, trsOf } from '../edit/nodes.js';
import {
	elementOf,
	groupByProperty,
	type NodePointer,
	nodeOf,
	pathOf,
	visibilityOf,
} from '../edit/pointer-channels.js';
import { warnOfChangedRest } from '../edit/vrm-checks.js';
import { areEqual } from '../math/matrix.js';
import { type Clip, curveOf, sampleCurve, type TrackPath } from '../rig/clip.js';
import { Pose } from '../rig/pose.js';
import type { Rig } from '../rig/rig.js';
import { selectOneClip } from '../rig/select-clips.js';
import { RigSnapshot } from '../rig/snapshot.js';
import { freezeMeshes } from './freeze.js';
import { type BakePoseOptions, type BakePoseReport, POSE_OPTIONS } from './pose-options.js';

/**
 * Makes one frame of a clip the rest pose. Every clip still plays as before.
 *
 * @example
 * ```ts
 * await document.transform(bakePose({ clip: 'Walk', time: 0.25, static: true }));
 * ```
 */
export function bakePose(options: BakePoseOptions = {}): Transform {
	return defineTransform('bakePose', POSE_OPTIONS, options, bake);
}

function bake(document: Document, options: BakePoseOptions): Outcome<BakePoseReport> {
	const { time: wanted = 0 } = options;
	const animations = document.getRoot().listAnimations();
	const isRest = options.static && options.clip === undefined && options.time === undefined;
	const index = isRest ? -1 : animations.indexOf(selectOneClip(document, options.clip));
	if (options.static) checkFreezable(document);
	const model = RigSnapshot.sharing(document);
	const clip: Clip | undefined = model.clips[index];
	const time = Math.min(wanted, clip?.duration ?? 0);
	if (wanted > time + 1e-4) {
		const text = `The clip ends at ${Number(time.toFixed(4))} s, so the pose at that time is used.`;
		warn(document, 'TIME_PAST_END', text, { option: 'time' });
	}
	const channels = animations[index]?.listChannels() ?? [];
	const others = channels.filter((channel) => !nodeOf(channel)).length;
	if (others > 0) {
		const subject = pluralize(
			others,
			'channel that does not animate a node is',
			'channels that do not animate nodes are',
		);
		warn(document, 'CHANNEL_WITHOUT_NODE', `${subject} not baked.`);
	}

	const changes = listChanges(model.rig, channels, time);
	const pose = new Pose(model.rig);
	for (const { node, path, posed } of changes) {
		setValue(node, path, posed);
		if (path !== 'visible') valueIn(pose, model.rig.indexOf(node), path)?.set(posed);
	}
	pose.updateWorlds(model.offsets);
	const report = {
		clip: clip?.name ?? null,
		time,
		nodesPosed: new Set(changes.map(({ node }) => node)).size,
		tracksAdded: 0,
		meshesFrozen: 0,
	};
	if (options.static) {
		const isVrm = document
			.getRoot()
			.listExtensionsUsed()
			.some(({ extensionName }) => /^VRM(C_vrm|C_springBone|C_node_constraint)?$/.test(extensionName));
		if (isVrm)
			warn(document, 'VRM_DATA_INERT', 'The VRM data stays, but its bones and expressions no longer move the meshes.');
		animations.forEach(disposeClip);
		return { ...report, meshesFrozen: freezeMeshes(document, model, pose) };
	}
	warnOfChangedRest(document, changes);
	for (const animation of animations) report.tracksAdded += holdRest(document, animation, changes);
	return report;
}

/** A static pose has no clips, skins or morph targets for a behaviour graph to use. */
function checkFreezable(document: Document): void {
	const root = document.getRoot();
	const deformed = listGraphLinks(document)
		.filter((link) => link.getPlace().needs?.some(({ path }) => path[0] === 'weights' || path[0] === 'skin'))
		.flatMap((link) => link.getTarget() ?? []);
	checkUnusedByGraph(document, [...root.listAnimations(), ...root.listSkins(), ...deformed], 'made static');
}

type Path = NodePointer['path'];

function valueIn(pose: Pose, node: number, path: TrackPath): Float64Array | undefined {
	return path === 'weights' ? pose.weights.get(node) : pose.local(node, path);
}

function listChanges(rig: Rig, channels: readonly AnimationChannel[], time: number): RestChange[] {
	const pose = new Pose(rig);
	return groupByProperty(channels).flatMap((group) => {
		const [node, path] = [nodeOf(group[0]), pathOf(group[0])];
		if (!node || !path) return [];
		const isVisible = visibilityOf(node)?.getVisible() ?? true;
		const rest = path === 'visible' ? [Number(isVisible)] : [...(valueIn(pose, rig.indexOf(node), path) ?? [])];
		const posed = Float64Array.from(rest);
		for (const channel of group) {
			const element = elementOf(channel);
			const curve = curveOf(channel.getSampler(), path === 'rotation' && element === undefined);
			if (curve) sampleCurve(curve, time, posed.subarray(element));
		}
		if (path === 'visible') posed[0] = Number(posed[0] !== 0);
		return areEqual(rest, asSaved(path, [...posed])) || areEqual(rest, posed)
			? []
			: [{ node, path, rest, posed: [...posed] }];
	});
}

/** A rotation is saved at unit length. */
function asSaved(path: Path, value: number[]): number[] {
	const length = path === 'rotation' ? Math.hypot(...value) : 1;
	return value.map((part) => part / length);
}

function setValue(node: Node, path: Path, value: number[]): void {
	if (path === 'visible') visibilityOf(node)?.setVisible(value[0] !== 0);
	else if (path === 'weights') node.setWeights(value);
	else setTrs(node, { ...trsOf(node), [path]: asSaved(path, value) });
}
