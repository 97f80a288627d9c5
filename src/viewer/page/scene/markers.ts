// What is drawn over the model to point something out: axes, lines and name tags.
import { BufferGeometry, Color, Float32BufferAttribute, LineBasicMaterial, LineSegments, Vector3 } from 'three';
import type { Numbers } from '../../../../transforms/math/matrix.js';
import { byId, element } from '../dom.js';
import type { Viewport } from './viewport.js';

const AXIS_COLOURS = [0xff5a52, 0x63e063, 0x5aa9ff];
/** As a share of the distance from the camera, so that axes keep their size in the picture. */
const AXIS_LENGTH = 0.04;

/** Is filled anew for each picture: `clear`, any marks, then `finish`. */
export class Markers {
	private readonly lines = new LineSegments(
		new BufferGeometry(),
		new LineBasicMaterial({ vertexColors: true, depthTest: false }),
	);
	private readonly tags: HTMLElement[] = [];
	private positions: number[] = [];
	private colours: number[] = [];
	private tagsUsed = 0;

	constructor(private readonly viewport: Viewport) {
		viewport.overlays.add(Object.assign(this.lines, { frustumCulled: false, renderOrder: 1 }));
	}

	clear(): void {
		[this.positions, this.colours, this.tagsUsed] = [[], [], 0];
	}

	line(from: Vector3, to: Vector3, colour: number): void {
		const rgb = new Color(colour).toArray();
		this.positions.push(...from, ...to);
		this.colours.push(...rgb, ...rgb);
	}

	box(min: Vector3, max: Vector3, colour: number): void {
		const corner = (bits: number) =>
			new Vector3(...[0, 1, 2].map((k) => (bits & (1 << k) ? max : min).getComponent(k)));
		for (let bits = 0; bits < 8; bits++)
			for (const axis of [1, 2, 4]) if (!(bits & axis)) this.line(corner(bits), corner(bits | axis), colour);
	}

	/** A node's X, Y and Z in red, green and blue, with its name. */
	frame(world: Numbers, name: string, className = ''): void {
		const origin = new Vector3().fromArray(world, 12);
		const length = AXIS_LENGTH * origin.distanceTo(this.viewport.camera.lens.position);
		for (const [axis, colour] of AXIS_COLOURS.entries()) {
			const direction = new Vector3().fromArray(world, 4 * axis);
			this.line(origin, direction.setLength(length).add(origin), colour);
		}
		this.tag(origin, name, className);
	}

	tag(point: Vector3, text: string, className = ''): void {
		this.show(point, `tag ${className}`, text);
	}

	/** A ring round a point, which is seen through the model, with a name tag. */
	pin(point: Vector3, text: string): void {
		this.show(point, 'pin', '');
		this.tag(point, text);
	}

	/** Puts an element over a point, or hides it if that is behind the camera. */
	place(marker: HTMLElement, point: Vector3): void {
		const pixel = this.viewport.project(point);
		marker.hidden = !pixel;
		if (pixel) marker.style.transform = `translate(${Math.round(pixel.x)}px, ${Math.round(pixel.y)}px)`;
	}

	finish(): void {
		for (const tag of this.tags.splice(this.tagsUsed)) tag.remove();
		this.lines.geometry.dispose();
		this.lines.geometry = new BufferGeometry()
			.setAttribute('position', new Float32BufferAttribute(this.positions, 3))
			.setAttribute('color', new Float32BufferAttribute(this.colours, 3));
	}

	private show(point: Vector3, className: string, textContent: string): void {
		this.tags[this.tagsUsed] ??= byId('markers').appendChild(element('span'));
		this.place(Object.assign(this.tags[this.tagsUsed++], { className, textContent }), point);
	}
}
