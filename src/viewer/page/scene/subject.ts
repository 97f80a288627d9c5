import { Box3, Vector3 } from 'three';
import { physicsOf } from '../../../../extensions/khr-physics-rigid-bodies/links.js';
import { detectHumanoid } from '../../../../transforms/bones/detect-humanoid.js';
import { findHumanoidFacing } from '../../../../transforms/bones/facing.js';
import { isPlayerCollider } from '../../physics/player.js';
import type { Figure } from './figure.js';

/** How far a character may stray before the camera follows, as shares of its size. A sway or a crouch stays within. */
const SLACK = { level: 0.1, down: 0.25, up: 0.04 };

/** What the camera needs to know of a figure: where it faces, where a clip has taken it, and what matters in it. */
export class Subject {
	/** Degrees about +Y from +Z. */
	readonly facing: number;
	/** The nodes whose mean position stands for the figure's. */
	private readonly anchors: number[];
	private readonly home: Vector3;

	/** The figure must be in its rest pose. `size` is the diagonal of its box. */
	constructor(
		readonly figure: Figure,
		private readonly size: number,
	) {
		const { bones, document, model, pose, surfaces, extensionsUsed } = figure;
		const humanoid = bones.length > 0 ? detectHumanoid(document, model.rig) : new Map();
		// VRM 0 faces the other way from glTF.
		this.facing = findHumanoidFacing(humanoid, pose) ?? (extensionsUsed.includes('VRM') ? 180 : 0);
		const hips = humanoid.get('hips');
		if (hips !== undefined) this.anchors = [hips];
		else this.anchors = bones.length > 0 ? bones : surfaces.map(({ instance }) => instance.node);
		this.home = this.locate();
	}

	/** How far the present pose has taken the figure from its rest pose, less the slack. */
	measureTravel(): Vector3 {
		const { x, y, z } = this.locate().sub(this.home);
		const beyond = (part: Vector3, slack: number) => part.setLength(Math.max(0, part.length() - slack * this.size));
		// A framed figure has little room over its head.
		const rise = beyond(new Vector3(0, y, 0), y > 0 ? SLACK.up : SLACK.down);
		const travel = beyond(new Vector3(x, 0, z), SLACK.level).add(rise);
		return Number.isFinite(travel.length()) ? travel : new Vector3();
	}

	/** The box of the player's vehicle, or else of all bodies that move. It is empty in a model without physics. */
	boundActors(): Box3 {
		const { nodes, parents } = this.figure.model.rig;
		const bodyOf: number[] = [];
		for (const [index, node] of nodes.entries())
			bodyOf[index] = physicsOf(node)?.getMotion() ? index : (bodyOf[parents[index]] ?? -1);
		const moving = bodyOf.filter((body) => body >= 0);
		const driven = bodyOf.filter((body, node) => body >= 0 && isPlayerCollider(nodes[node]));
		const actors = new Set(driven.length > 0 ? driven : moving);
		const box = new Box3();
		for (const [node, body] of bodyOf.entries()) if (actors.has(body)) box.union(this.figure.bounds(node));
		return box;
	}

	private locate(): Vector3 {
		const [sum, position] = [new Vector3(), new Vector3()];
		for (const node of this.anchors) sum.add(this.figure.positionOf(node, position));
		return sum.divideScalar(this.anchors.length || 1);
	}
}
