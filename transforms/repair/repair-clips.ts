// Repairs of animations. Each returns how many things it changed.
import { Accessor, type AnimationSampler, type Document } from '@gltf-transform/core';
import { groupBy } from '../../extensions/util/collections.js';
import { disposeChannel, disposeClip } from '../edit/channels.js';
import { accessorLike, disposeIfUnused } from '../edit/data.js';
import { dropOverridden } from '../edit/overlapping-channels.js';
import { isBooleanChannel } from '../edit/pointer-channels.js';
import type { Numbers } from '../math/matrix.js';
import { valuesOf } from '../rig/accessors.js';
import { curveOf, listKeyValues } from '../rig/clip.js';
import { morphTargetCount } from '../rig/rig.js';
import { UNIT_TOLERANCE } from './repair-directions.js';

/** Replaces the accessors for which `repair` gives new values. Returns how many. */
function repairSamplers(
	document: Document,
	samplers: AnimationSampler[],
	side: 'Input' | 'Output',
	repair: (values: Numbers, sampler: AnimationSampler) => Float32Array<ArrayBuffer> | null,
): number {
	let count = 0;
	for (const [accessor, users] of groupBy(samplers, (sampler): Accessor | null => sampler[`get${side}`]())) {
		const values = accessor && repair(valuesOf(accessor), users[0]);
		if (!accessor || !values) continue;
		const replacement = accessorLike(document, accessor, values);
		for (const sampler of users) sampler[`set${side}`](replacement);
		disposeIfUnused(accessor);
		count++;
	}
	return count;
}

/** Two keys at one time make a jump, which glTF spells with the second a moment later. */
export function repairKeyTimes(document: Document): number {
	const samplers = document
		.getRoot()
		.listAnimations()
		.flatMap((animation) => animation.listSamplers());
	return repairSamplers(document, samplers, 'Input', (saved) => {
		const times = new Float32Array(saved);
		if (times.every((time, key) => key === 0 || time > times[key - 1])) return null;
		for (let key = 1; key < times.length; key++) {
			if (times[key] <= times[key - 1]) times[key] = times[key - 1] + Math.max(1e-7, times[key - 1] * 2 ** -22);
		}
		return times;
	});
}

export function repairRotationKeys(document: Document): number {
	const channels = document
		.getRoot()
		.listAnimations()
		.flatMap((animation) => animation.listChannels());
	const samplers = channels.flatMap(
		(channel) => (channel.getTargetPath() === 'rotation' && channel.getSampler()) || [],
	);
	return repairSamplers(document, samplers, 'Output', (saved, sampler) => {
		const keys = new Float32Array(saved);
		const stride = sampler.getInterpolation() === 'CUBICSPLINE' ? 12 : 4;
		let isFaulty = false;
		for (let start = 0; start < keys.length; start += stride) {
			const at = start + (stride === 12 ? 4 : 0);
			const length = Math.hypot(keys[at], keys[at + 1], keys[at + 2], keys[at + 3]);
			isFaulty ||= Math.abs(length - 1) > UNIT_TOLERANCE;
			if (length === 0) keys[at + 3] = 1;
			else for (let k = start; k < start + stride; k++) keys[k] /= length;
		}
		return isFaulty ? keys : null;
	});
}

/** Drops the channels that a later one overrides or that have nothing to move, and clips left empty. */
export function repairChannels(document: Document): number {
	let count = 0;
	for (const animation of document.getRoot().listAnimations()) {
		const idle = animation.listChannels().filter((channel) => {
			const node = channel.getTargetNode();
			return node && channel.getTargetPath() === 'weights' && morphTargetCount(node) === 0;
		});
		idle.forEach(disposeChannel);
		count += idle.length + dropOverridden(document, animation);
		if (animation.listChannels().length === 0) {
			disposeClip(animation);
			count++;
		}
	}
	return count;
}

/** The keys of a boolean are unsigned bytes, and step. */
export function repairBooleanKeys(document: Document): number {
	let count = 0;
	for (const animation of document.getRoot().listAnimations()) {
		for (const channel of animation.listChannels().filter(isBooleanChannel)) {
			const sampler = channel.getSampler();
			const [output, curve] = [sampler?.getOutput(), curveOf(sampler, false)];
			if (!sampler || !output || !curve) continue;
			const isBytes = output.getComponentType() === Accessor.ComponentType.UNSIGNED_BYTE;
			if (isBytes && curve.interpolation === 'STEP') continue;
			const keys = Uint8Array.from(listKeyValues(curve), ([value]) => Number(value !== 0));
			// A channel of another type may share the sampler, and keeps it.
			const isShared = animation.listChannels().some((other) => other !== channel && other.getSampler() === sampler);
			const own = isShared ? sampler.clone() : sampler;
			own.setInterpolation('STEP').setOutput(accessorLike(document, output, keys));
			animation.addSampler(own);
			channel.setSampler(own);
			disposeIfUnused(output);
			count++;
		}
	}
	return count;
}
