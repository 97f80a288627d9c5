import { type Vector2, Vector3 } from 'three';
import type { Tabs } from './panels/tabs.js';
import { Markers } from './scene/markers.js';
import { Skeleton } from './scene/skeleton.js';
import type { Studio } from './studio.js';

const SELECTED_COLOUR = 0xffb340;
/** How near a click must be to a joint, in pixels. */
const PICK_REACH = 9;

/** Draws the skeleton, the selection and the open panel's marks over the model, and hands clicks to them. */
export class Overlay {
	isSkeletonOn = false;
	private readonly markers: Markers;
	private skeleton?: Skeleton;

	constructor(
		private readonly studio: Studio,
		private readonly tabs: Tabs,
	) {
		this.markers = new Markers(studio.viewport);
		studio.on('load', () => this.load());
		studio.on('posed', () => this.showsSkeleton && this.skeleton?.update(studio.selected));
		studio.on('draw', () => this.draw());
		studio.viewport.onClick((pixel) => this.click(pixel));
	}

	/** A file of clips has nothing else to show. */
	get showsSkeleton(): boolean {
		return this.isSkeletonOn || this.studio.figure?.surfaces.length === 0;
	}

	private load(): void {
		const { figure, viewport } = this.studio;
		this.skeleton?.dispose();
		this.skeleton = figure && new Skeleton(figure, viewport.size);
		if (this.skeleton) viewport.overlays.add(this.skeleton.group);
	}

	private draw(): void {
		const { markers, skeleton } = this;
		const { figure, selected } = this.studio;
		if (skeleton) skeleton.group.visible = this.showsSkeleton;
		markers.clear();
		this.tabs.active?.mark?.(markers);
		if (figure && selected >= 0) {
			const [box, name] = [figure.bounds(selected), figure.nameOf(selected)];
			if (!box.isEmpty()) markers.box(box.min, box.max, SELECTED_COLOUR);
			// A mesh's origin can be far from it, and that of a skinned one means nothing. A joint's is where it turns.
			if (box.isEmpty() || figure.model.joints.has(selected))
				markers.frame(figure.pose.world(selected), name, 'warning');
			else markers.tag(box.getCenter(new Vector3()), name, 'warning');
		}
		markers.finish();
	}

	private click(pixel: Vector2): void {
		const { studio, tabs } = this;
		const { figure, viewport } = studio;
		let nearest = { joint: -1, distance: PICK_REACH };
		for (const joint of figure && this.showsSkeleton ? figure.bones : []) {
			const distance = (figure && viewport.project(figure.positionOf(joint))?.distanceTo(pixel)) ?? Infinity;
			if (distance <= nearest.distance) nearest = { joint, distance };
		}
		if (nearest.joint < 0 && tabs.active?.click) tabs.active.click(pixel);
		else studio.select(nearest.joint);
	}
}
