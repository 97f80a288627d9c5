import { Box3, MathUtils, Matrix4, PerspectiveCamera, Sphere, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { type Address, parseNumbers } from '../address/address.js';
import { labelEach } from '../address/labels.js';
import { roundWithin } from '../dom.js';
import type { Figure } from './figure.js';
import { Subject } from './subject.js';

const FIELD_OF_VIEW = 35;
/** From where a model that faces +Z is first seen. */
export const THREE_QUARTER_VIEW = new Vector3(0.5, 0.28, 1).normalize();
const MARGIN = 1.2;
/** How long a camera on a vehicle takes to make up most of its lag. */
const FOLLOW_SECONDS = 0.3;

/** The nodes that hold a perspective camera. */
export function listCameras({ model }: Figure): number[] {
	return model.rig.nodes.flatMap((node, index) => (node.getCamera()?.getType() === 'perspective' ? index : []));
}

/** Orbits, or looks through one of the file's cameras until the user takes over. */
export class Camera {
	readonly lens = new PerspectiveCamera(FIELD_OF_VIEW);
	readonly controls: OrbitControls;
	/** The node whose camera is looked through, or -1. */
	through = -1;
	/** Whether an orbit moves along with a character that a clip takes away. */
	isFollowing = true;
	/** How far the orbit has moved along with the character or the vehicle. */
	readonly shift = new Vector3();
	private subject?: Subject;
	private nodeLabels: string[] = [];
	private vehicle?: { node: number; start: Vector3 };
	private readonly extent = new Sphere();
	/** The box that the view was fitted to, until it moves. */
	private framed?: Box3;
	private isAsOpened = true;
	/** The camera that the last picture was seen through. */
	private lastThrough = -1;
	/** What the address asks of the first model. */
	private wanted: { through?: string; orbit?: number[] } = {};

	constructor(canvas: HTMLCanvasElement, onChange: () => void) {
		this.controls = new OrbitControls(this.lens, canvas);
		this.controls.zoomToCursor = true;
		this.controls.addEventListener('change', () => {
			[this.through, this.framed, this.isAsOpened] = [-1, undefined, false];
			onChange();
		});
	}

	/** An orbit is kept as its eye, its target and its field of view. */
	keepIn(address: Address): void {
		address.keep('camera', {
			save: () => this.wanted.through ?? this.nodeLabels[this.through],
			restore: (label) => {
				this.wanted.through = label;
			},
		});
		address.keep('orbit', {
			save: () => (this.wanted.orbit ?? this.describeOrbit())?.join(),
			restore: (text) => {
				this.wanted.orbit = parseNumbers(text, 7);
			},
		});
		address.keepField<Camera, 'isFollowing'>('follow', this, 'isFollowing', [true, false]);
	}

	/**
	 * A new model is seen from its front, and a scene through its own camera. A reloaded one keeps the view. The figure
	 * must be in its rest pose.
	 */
	take(figure: Figure, bounds: Box3, isNew: boolean): void {
		const subject = new Subject(figure, bounds.min.distanceTo(bounds.max));
		const { through = isNew ? undefined : this.nodeLabels[this.through], orbit } = this.wanted;
		[this.subject, this.nodeLabels, this.wanted] = [subject, labelEach(figure.model.rig.names), {}];
		this.vehicle = undefined;
		bounds.getBoundingSphere(this.extent);
		if (isNew) {
			this.shift.set(0, 0, 0);
			this.frame(bounds, THREE_QUARTER_VIEW.clone().applyAxisAngle(this.lens.up, MathUtils.degToRad(subject.facing)));
			[this.framed, this.isAsOpened] = [undefined, true];
		}
		if (orbit) this.restoreOrbit(orbit);
		const cameras = listCameras(figure);
		const opening = isNew && figure.hasPhysics && !orbit ? cameras[0] : undefined;
		this.through = cameras.find((node) => this.nodeLabels[node] === through) ?? opening ?? -1;
	}

	/** The node that is driven from now on, or -1. An orbit moves along with it, and a camera on it lags behind. */
	chase(node: number): void {
		const start = node >= 0 && this.subject?.figure.positionOf(node).sub(this.shift);
		this.vehicle = start ? { node, start } : undefined;
	}

	/** Frames the selected mesh, or what moves in a scene. When that is framed already, or there is none, frames all. */
	frameNext(selected: Box3, all: Box3): void {
		const part = selected.isEmpty() ? this.subject?.boundActors() : selected;
		this.frame(part && !part.isEmpty() && !part.min.equals(part.max) && !this.framed?.equals(part) ? part : all);
	}

	/** To be called before each picture, once the figure is posed. */
	update(seconds: number): void {
		const { lens, controls, subject, extent, shift } = this;
		const step = this.measureShift().sub(shift);
		shift.add(step);
		if (subject && this.through >= 0) this.lookThrough(subject.figure, seconds);
		else for (const point of [lens.position, controls.target]) point.add(step);
		this.lastThrough = this.through;
		lens.near = Math.max(lens.position.distanceTo(controls.target) / 100, extent.radius / 1e5);
		lens.far = lens.position.distanceTo(extent.center) + 50 * extent.radius;
		lens.updateProjectionMatrix();
		lens.updateMatrixWorld();
	}

	/** Moves along the line of sight, or along `from`, until every corner of the box is in the picture. */
	private frame(box: Box3, from = this.lens.getWorldDirection(new Vector3()).negate()): void {
		const { lens, controls } = this;
		const centre = box.getCenter(controls.target);
		const toView = new Matrix4().lookAt(from, new Vector3(), lens.up).transpose();
		const seen = new Box3().copy(box).translate(centre.clone().negate()).applyMatrix4(toView).max;
		const slope = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2)) / MARGIN;
		const distance = Math.max(seen.x / lens.aspect, seen.y) / slope + seen.z / 2;
		lens.fov = FIELD_OF_VIEW;
		lens.position.copy(centre).addScaledVector(from, Math.max(distance, 1.5 * seen.z));
		controls.update();
		[this.through, this.framed] = [-1, box];
	}

	/** It depends only on the pose, so that scrubbing to a time always gives the same picture. */
	private measureShift(): Vector3 {
		const { subject, vehicle } = this;
		if (subject && vehicle) return subject.figure.positionOf(vehicle.node).sub(vehicle.start);
		return subject && this.isFollowing && !subject.figure.hasPhysics ? subject.measureTravel() : new Vector3();
	}

	private describeOrbit(): number[] | undefined {
		const { lens, controls, shift } = this;
		if (this.isAsOpened || this.through >= 0) return undefined;
		const points = [lens.position, controls.target].flatMap((point) => point.clone().sub(shift).toArray());
		const span = lens.position.distanceTo(controls.target) / 100;
		return [...points.map((part) => roundWithin(part, span)), roundWithin(lens.fov, 1)];
	}

	private restoreOrbit(orbit: number[]): void {
		const [eye, target, fov] = [new Vector3().fromArray(orbit), new Vector3().fromArray(orbit, 3), orbit[6]];
		if (eye.equals(target) || fov <= 0 || fov >= 180) return;
		this.lens.position.copy(eye);
		this.lens.fov = fov;
		this.controls.target.copy(target);
		this.controls.update();
	}

	private lookThrough(figure: Figure, seconds: number): void {
		const { lens, controls, through, vehicle } = this;
		const { rig } = figure.model;
		const world = new Matrix4().fromArray(figure.pose.world(through));
		const eye = figure.positionOf(through);
		// An orbit from here turns about a point as far off as what carries the camera, or else as the model is.
		const carrier = rig.parents[through] < 0 ? 0 : eye.distanceTo(figure.positionOf(rig.parents[through]));
		const reach = carrier || eye.distanceTo(this.extent.center) || this.extent.radius;
		controls.target.set(0, 0, -1).transformDirection(world).multiplyScalar(reach).add(eye);
		lens.fov = MathUtils.radToDeg(rig.nodes[through].getCamera()?.getYFov() ?? 1);
		this.isAsOpened = false;
		// A camera that has just been chosen has no lag yet, which in a pause it would never make up.
		if (vehicle && rig.contains(vehicle.node, through) && through === this.lastThrough) {
			lens.position.lerp(eye, 1 - Math.exp(-seconds / FOLLOW_SECONDS));
			lens.lookAt(controls.target);
		} else {
			lens.position.copy(eye);
			lens.quaternion.setFromRotationMatrix(world.extractRotation(world.clone()));
		}
	}
}
