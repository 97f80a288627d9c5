import { Plane, Vector2, Vector3 } from 'three';
import { byId, element } from '../dom.js';
import { ARROWS } from '../keys.js';
import type { Viewport } from '../scene/viewport.js';

const KEY_PIXELS = 12;
/** The ring's centre stays this far inside the picture. */
const EDGE_PIXELS = 16;

/**
 * A ring over a point in the scene. The pointer or the arrow keys move it across the picture, at its own depth. While
 * the point is out of the picture, the ring waits at the nearest edge, from where it can be dragged back.
 */
export class TargetHandle {
	private readonly ring = element('button', {
		type: 'button',
		className: 'handle',
		hidden: true,
		ariaLabel: 'Target',
		title: 'Drag the target, or move it with the arrow keys',
	});
	/** From the pointer to the ring's centre. */
	private grip = new Vector2();
	private readonly plane = new Plane();

	constructor(
		private readonly viewport: Viewport,
		private readonly position: () => Vector3,
		private readonly onMove: (to: Vector3) => void,
	) {
		const ring = byId('markers').appendChild(this.ring);
		ring.onpointerdown = (event) => {
			this.grip = this.takeHold().sub(viewport.pixelOf(event));
			ring.setPointerCapture(event.pointerId);
		};
		ring.onpointermove = (event) => {
			if (ring.hasPointerCapture(event.pointerId)) this.moveTo(viewport.pixelOf(event).add(this.grip));
		};
		ring.onkeydown = (event) => {
			const step = ARROWS[event.key];
			if (!step || event.defaultPrevented) return;
			event.preventDefault();
			this.moveTo(this.takeHold().addScaledVector(new Vector2(...step), KEY_PIXELS));
		};
	}

	/** To be called for each picture. */
	show(): void {
		const { ring } = this;
		const pixel = this.locate();
		const isAway = !((this.viewport.project(this.position())?.distanceTo(pixel) ?? Infinity) < EDGE_PIXELS);
		ring.hidden = false;
		ring.classList.toggle('away', isAway);
		ring.style.transform = `translate(${Math.round(pixel.x)}px, ${Math.round(pixel.y)}px)`;
	}

	hide(): void {
		this.ring.hidden = true;
	}

	private keepInside(pixel: Vector2): Vector2 {
		const { clientWidth, clientHeight } = this.viewport.canvas;
		const corner = new Vector2(clientWidth, clientHeight).subScalar(EDGE_PIXELS);
		return pixel.clamp(new Vector2(EDGE_PIXELS, EDGE_PIXELS), corner);
	}

	/** A point behind the camera has its ring at the foot of the picture. */
	private locate(): Vector2 {
		const { viewport } = this;
		return this.keepInside(viewport.project(this.position()) ?? new Vector2(viewport.canvas.clientWidth / 2, Infinity));
	}

	/** Sets the plane of the move, and returns where the ring is. */
	private takeHold(): Vector2 {
		const { lens, controls } = this.viewport.camera;
		const depthOf = this.viewport.project(this.position()) ? this.position() : controls.target;
		this.plane.setFromNormalAndCoplanarPoint(lens.getWorldDirection(new Vector3()), depthOf);
		return this.locate();
	}

	private moveTo(pixel: Vector2): void {
		const point = this.viewport.rayThrough(this.keepInside(pixel)).ray.intersectPlane(this.plane, new Vector3());
		if (point) this.onMove(point);
	}
}
