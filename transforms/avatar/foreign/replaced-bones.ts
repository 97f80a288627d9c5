// What other people's extensions say of a garment's bones, once the body's replace them.

import { Animation, type AnimationChannel, Document, type Node, type Property } from '@gltf-transform/core';
import { linksTo, type PassthroughLink, passthroughValuesOf } from '../../../extensions/passthrough/properties.js';
import { quoteAll } from '../../../extensions/util/text.js';
import type { CopyOf } from '../../base/copy.js';
import { disposeChannel } from '../../edit/channels.js';
import { groupByProperty } from '../../edit/pointer-channels.js';
import { channelOf, editBlock } from '../../edit/references.js';
import { VRM_CARRIERS } from '../../edit/vrm-spaces.js';
import { decomposeAny, isNearIdentity, type Matrix } from '../../math/matrix.js';
import type { ArmatureMatch } from '../armature-match.js';
import type { WarnOfContent } from './join.js';

/**
 * To be called before the graft, with a match in terms of the copies. It puts offsets into the spaces of the body's
 * bones. The function that it returns is for after the graft, and deals with what now names one of those bones.
 */
export function adaptToBody(source: Document, copyOf: CopyOf, match: ArmatureMatch, warn: WarnOfContent): () => void {
	const change = { scale: match.scale, conversionOf: (node: Property | null) => conversionOf(node as Node, match) };
	for (const value of passthroughValuesOf(source.getRoot()).map(copyOf)) {
		const carry = VRM_CARRIERS.get(value.getContent().extension);
		if (carry) editBlock(value, (block) => carry(block, change));
	}
	const named = [...match.matches].flatMap(([bone, { target }]) =>
		linksTo(bone).map((link) => ({ link, target, isTurned: turnsConstraint(link, bone, match) })),
	);
	return () => {
		const [driven, constraining, unanimated] = [new Set<string>(), new Set<string>(), new Set<string>()];
		for (const { link, target, isTurned } of named) {
			// A link to a mesh or a light on the bone went with that, and a replaced bone's own links went with the bone.
			if (!linksTo(target).includes(link)) continue;
			const channel = channelOf(link);
			if (channel) {
				if (leaveOut(channel)) unanimated.add(target.getName());
			} else if (link.getPlace().inGraph) driven.add(target.getName());
			else if (isTurned) constraining.add(target.getName());
		}
		if (unanimated.size > 0)
			warn('BODY_CHANNELS_DROPPED', `its pointer channels on the body's ${quoteAll(unanimated)} are left out.`);
		if (driven.size > 0)
			warn('BONE_REFERENCE_CHANGED', `its behaviour graph now acts on the body's own ${quoteAll(driven)}.`);
		if (constraining.size > 0) {
			const finding = `its constraints now follow the body's ${quoteAll(constraining)}, whose axes differ from its own`;
			warn('BONE_REFERENCE_CHANGED', `${finding}, so they turn about other axes.`);
		}
	};
}

/**
 * Leaves out a pointer channel on a replaced bone, unless the clip that its own will join has one for that property,
 * with which the join compares it. Returns whether it went from such a clip, whose lost channels nothing else reports.
 */
function leaveOut(channel: AnimationChannel): boolean {
	const clip = channel.listParents().find((owner) => owner instanceof Animation);
	const clips = Document.fromGraph(channel.getGraph())?.getRoot().listAnimations() ?? [];
	const earlier = clips.find((each) => each.getName() === clip?.getName());
	const joins = earlier && earlier !== clip && earlier.getName() !== '';
	if (joins && groupByProperty([channel, ...earlier.listChannels()])[0].length > 1) return false;
	disposeChannel(channel);
	return Boolean(joins);
}

/** A rotation constraint reads its source's turn in the source's own axes, and a roll constraint in its parent's. */
function turnsConstraint(link: PassthroughLink, source: Node, { matches }: ArmatureMatch): boolean {
	const [block, kind] = link.getPlace().path;
	if (block !== 'constraint' || kind === 'aim') return false;
	const spaces = kind === 'roll' ? [source, source.getParentNode() ?? source] : [source];
	return spaces.flatMap((node) => matches.get(node) ?? []).some(({ conversion }) => isTurn(conversion));
}

function isTurn(conversion: Matrix): boolean {
	return decomposeAny(conversion).some(({ rotation }) => Math.hypot(...rotation.slice(0, 3)) > 1e-3);
}

/** Undefined where the node stays, or the body's bone has the same space. */
function conversionOf(node: Node, { matches }: ArmatureMatch): Matrix | undefined {
	const conversion = matches.get(node)?.conversion;
	return conversion && !isNearIdentity(conversion, 1e-6) ? conversion : undefined;
}
