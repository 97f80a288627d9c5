import { mat4 } from 'gl-matrix';
import { Box3, MathUtils, Matrix4, Vector3 } from 'three';
import type { Clip } from '../../../../transforms/rig/clip.js';
import { THREE_QUARTER_VIEW } from '../scene/camera.js';
import type { Figure } from '../scene/figure.js';
import type { Markers } from '../scene/markers.js';
import { Subject } from '../scene/subject.js';
import type { Viewport } from '../scene/viewport.js';

/** Between the two figures, as a share of the size of one. */
const GAP = 0.08;
const UP = new Vector3(0, 1, 0);

/** A second figure, which stands beside the studio's and is posed along with it. */
export class Companion {
	/** Whether it stands aside, or in the other's place. */
	isAside = true;
	/** From the other's place to its own. */
	readonly way: Vector3;
	private readonly aside = new Matrix4();

	/** `placement` takes it into the other's world. It makes room for the pose that it is given here. */
	constructor(
		readonly figure: Figure,
		other: Figure,
		private readonly viewport: Viewport,
		private readonly placement = new Matrix4(),
		clip?: Clip,
	) {
		this.aside.copy(placement);
		this.pose(clip, 0);
		// It goes to the left in the opening view, so that both are equally far from the camera.
		other.pose.set({ offsets: other.model.offsets });
		const { x, z } = THREE_QUARTER_VIEW;
		const bearing = MathUtils.degToRad(new Subject(other, viewport.size).facing) + Math.atan2(x, z);
		const toView = new Matrix4().makeRotationY(-bearing);
		const [own, theirs] = [viewport.boundsOf(figure), viewport.bounds].map((box) =>
			new Box3().copy(box).applyMatrix4(toView),
		);
		// Either may spread its arms as far as the other does.
		const reach = Math.max(own.max.x - own.min.x, theirs.max.x - theirs.min.x);
		this.way = new Vector3(-reach - GAP * viewport.size, 0, 0).applyAxisAngle(UP, bearing);
		this.aside.premultiply(new Matrix4().makeTranslation(this.way));
		this.pose(clip, 0);
		other.group.add(figure.group);
	}

	/** Its joints are moved, and not its objects, so that all that asks where they are gets the answer that is drawn. */
	pose(clip: Clip | undefined, time: number): void {
		const { pose, model } = this.figure;
		const { elements } = this.isAside ? this.aside : this.placement;
		pose.set({ clip, time, offsets: model.offsets });
		for (const node of model.rig.nodes.keys()) mat4.multiply(pose.world(node), elements, pose.world(node));
		this.figure.update();
	}

	/** Names the two figures, each over its head. */
	mark(markers: Markers, own: string, theirs: string): void {
		const { bounds, camera } = this.viewport;
		const top = bounds.getCenter(new Vector3()).setY(bounds.max.y).add(camera.shift);
		markers.tag(top, theirs, 'centred');
		markers.tag(top.add(this.way), own, 'centred');
	}

	dispose(): void {
		this.figure.group.removeFromParent();
	}
}
