// Finds the covered skin that pokes through the cloth, in one pose at a time.
//
// Points are spread evenly over the skin that is drawn. A point pokes through if cloth lies behind it, inside the body,
// and neither cloth nor another part of the body encloses it. It is covered if, at rest, it pokes through or has its own
// cloth ahead of it. So a leg that swings out from under a hem does not count, and nor does a hand that sinks into a skirt.

import { vec3 } from 'gl-matrix';
import { ElementTree } from '../math/element-tree.js';
import { RayCaster } from '../math/ray-caster.js';
import { spreadPoints } from '../math/spread.js';
import { thin } from '../measure/instants.js';
import type { Clip } from '../rig/clip.js';
import type { Assembly } from './assembly.js';
import type { Body } from './body.js';
import type { IsHidden } from './hidden-skin.js';
import { Spots } from './surface.js';

const POINTS = 16000;
const MOST_COVERED = 5000;
/** Of the body's size: how far cloth is looked for behind a point and ahead of it, and where a ray leaves the skin. */
const DEEPEST = 0.05;
const FURTHEST = 0.12;
const LIFT = 1e-5;

/** The skin that pokes through in one pose. */
export interface Poke {
	/** The fraction of the covered, visible skin that pokes through, from 0 to 1. */
	share: number;
	/** The joint that most of that skin belongs to, or null if none pokes through. */
	joint: string | null;
}

/** A body and its cloth, which can be posed together. */
export interface Outfit {
	body: Body;
	cloth: Assembly;
	isHidden: IsHidden;
	/** Writes the vertices of the two assemblies, at rest where there is no clip. */
	pose(skin: Float64Array, cloth: Float64Array, clip?: Clip, time?: number): void;
}

/** It starts at rest. One outfit always has the same spots, which go by their numbers. */
export class PokeProbe {
	private readonly spots = new Spots(POINTS);
	private spotCount = 0;
	private readonly skin: ElementTree;
	private readonly cloth: ElementTree;
	private readonly onSkin: RayCaster;
	private readonly onCloth: RayCaster;
	private isSkinStale = false;
	private isClothStale = false;
	private readonly point = new Float64Array(3);
	private readonly normal = new Float64Array(3);
	private readonly inward = new Float64Array(3);
	private readonly origin = new Float64Array(3);

	constructor(private readonly outfit: Outfit) {
		const [skin, cloth] = [outfit.body.assembly, outfit.cloth].map(({ count }) => new Float64Array(count * 3));
		outfit.pose(skin, cloth);
		this.skin = new ElementTree(skin, outfit.body.listBareCorners());
		this.cloth = new ElementTree(cloth, outfit.cloth.listCorners());
		this.onSkin = new RayCaster(this.skin);
		this.onCloth = new RayCaster(this.cloth);
		const { corners, shares } = this.spots;
		spreadPoints(skin, this.skin.corners, POINTS, (spot, triangle, second, third) => {
			for (let k = 0; k < 3; k++) corners[spot * 3 + k] = this.skin.corners[triangle * 3 + k];
			shares[spot * 3] = 1 - second - third;
			shares[spot * 3 + 1] = second;
			shares[spot * 3 + 2] = third;
			this.spotCount++;
		});
	}

	/** At rest: an even sample of the spots that are covered, and the share that they are of those that are drawn. */
	findCovered(): { covered: number[]; share: number } {
		const { corners, shares } = this.spots;
		const [covered, own] = [[] as number[], new Uint32Array(3)];
		let drawn = 0;
		for (let spot = 0; spot < this.spotCount; spot++) {
			for (let k = 0; k < 3; k++) own[k] = corners[spot * 3 + k];
			if (this.outfit.isHidden(own, shares[spot * 3 + 1], shares[spot * 3 + 2])) continue;
			this.moveTo(spot);
			const room = this.findRoom();
			if (room === 0) continue;
			drawn++;
			if (this.hasOwnClothAhead(room) || this.pokes(spot)) covered.push(spot);
		}
		return { covered: thin(covered, MOST_COVERED), share: covered.length / drawn || 0 };
	}

	/** Without a clip, the pose is the rest pose. */
	pose(clip?: Clip, time?: number): void {
		this.outfit.pose(this.skin.positions, this.cloth.positions, clip, time);
		[this.isSkinStale, this.isClothStale] = [true, true];
	}

	/** Those of the spots that poke through in the present pose. */
	listPoking(spots: readonly number[]): number[] {
		if (this.isClothStale) this.cloth.refit();
		this.isClothStale = false;
		return spots.filter((spot) => this.pokes(spot));
	}

	/** The figure for the spots that poke through, of so many that were tried. */
	summarise(poking: readonly number[], tried: number): Poke {
		const { body } = this.outfit;
		const { corners, shares } = this.spots;
		const counts = new Float64Array(body.model.rig.nodes.length);
		for (const spot of poking)
			for (let at = spot * 3; at < spot * 3 + 3; at++) counts[body.strongestJoint(corners[at])] += shares[at];
		const joint = counts.reduce((best, count, node) => (count > counts[best] ? node : best), 0);
		return { share: poking.length / tried || 0, joint: poking.length > 0 ? body.model.rig.names[joint] : null };
	}

	/** Where a spot is in the present pose. The next call overwrites it. */
	positionOf(spot: number): Float64Array {
		return this.spots.sampleVector(this.point, spot, this.skin.positions);
	}

	private pokes(spot: number): boolean {
		const { point, normal, inward, origin, onCloth, onSkin } = this;
		const { size } = this.outfit.body;
		this.moveTo(spot);
		const depth = onCloth.cast(point, inward, DEEPEST * size);
		if (depth === Infinity) return false;
		const room = this.findRoom();
		if (room === 0 || onCloth.cast(point, normal, room) < Infinity) return false;
		vec3.scaleAndAdd(origin, point, inward, LIFT * size);
		return onSkin.cast(origin, inward, depth) === Infinity || !onSkin.hitBack;
	}

	private moveTo(spot: number): void {
		const { point, normal, inward, origin } = this;
		const { positions } = this.skin;
		const { corners } = this.spots;
		for (let k = 0; k < 3; k++) {
			inward[k] = positions[corners[spot * 3 + 1] * 3 + k] - positions[corners[spot * 3] * 3 + k];
			origin[k] = positions[corners[spot * 3 + 2] * 3 + k] - positions[corners[spot * 3] * 3 + k];
		}
		vec3.negate(inward, vec3.normalize(normal, vec3.cross(normal, inward, origin)));
		this.spots.sampleVector(point, spot, positions);
	}

	/** How far the point can see before it meets the body again. It is 0 inside another part of the body. */
	private findRoom(): number {
		const { size } = this.outfit.body;
		if (this.isSkinStale) this.skin.refit();
		this.isSkinStale = false;
		vec3.scaleAndAdd(this.origin, this.point, this.normal, LIFT * size);
		const distance = this.onSkin.cast(this.origin, this.normal, FURTHEST * size);
		return distance < Infinity && this.onSkin.hitBack ? 0 : Math.min(distance, FURTHEST * size);
	}

	/** A bare arm has a vest ahead of it too, but that cloth is much nearer to other skin. */
	private hasOwnClothAhead(room: number): boolean {
		const distance = this.onCloth.cast(this.point, this.normal, room);
		if (distance === Infinity) return false;
		vec3.scaleAndAdd(this.origin, this.point, this.normal, distance);
		return this.skin.nearestWithin(this.origin, 0, distance / 3) === Infinity;
	}
}
