import {
	Color,
	Group,
	InstancedMesh,
	LatheGeometry,
	Matrix4,
	MeshMatcapMaterial,
	Quaternion,
	SphereGeometry,
	Vector2,
	Vector3,
} from 'three';
import type { Figure } from './figure.js';

const BONE = new LatheGeometry([new Vector2(0, 0), new Vector2(1, 0.15), new Vector2(0, 1)], 4);
const JOINT = new SphereGeometry(1, 10, 6);
const MATERIAL = new MeshMatcapMaterial({ flatShading: true });
const [PLAIN, CHOSEN] = [new Color(0x9db8ff).multiplyScalar(1.2), new Color(0xffb340).multiplyScalar(1.8)];
const UP = new Vector3(0, 1, 0);
/** As shares of the model's size, and of a bone's length. */
const [WIDEST, WIDTH] = [0.008, 0.1];

/** A ball for each joint, and a bone from it to each joint below. */
export class Skeleton {
	readonly group = new Group();
	private readonly joints: number[];
	private readonly links: [parent: number, child: number][] = [];
	private readonly balls: InstancedMesh;
	private readonly bones: InstancedMesh;

	constructor(
		readonly figure: Figure,
		private readonly size: number,
	) {
		this.joints = figure.bones;
		const { parents } = figure.model.rig;
		const isJoint = new Set(this.joints);
		const above = new Int32Array(parents.length);
		for (const [node, parent] of parents.entries()) {
			above[node] = parent < 0 || isJoint.has(parent) ? parent : above[parent];
			if (isJoint.has(node) && above[node] >= 0) this.links.push([above[node], node]);
		}
		this.balls = new InstancedMesh(JOINT, MATERIAL, this.joints.length);
		this.bones = new InstancedMesh(BONE, MATERIAL, this.links.length);
		for (const mesh of [this.bones, this.balls]) this.group.add(Object.assign(mesh, { frustumCulled: false }));
	}

	/** `colourOf` may give a joint, and the bones that leave it, a colour of its own. */
	update(selected: number, colourOf?: (joint: number) => Color | undefined): void {
		const paint = (joint: number) => (joint === selected ? CHOSEN : (colourOf?.(joint) ?? PLAIN));
		const { figure, balls, bones } = this;
		const [from, along, scale] = [new Vector3(), new Vector3(), new Vector3()];
		const [turn, matrix] = [new Quaternion(), new Matrix4()];
		const widths = new Map<number, number>();
		for (const [index, [parent, child]] of this.links.entries()) {
			const length = figure.positionOf(child, along).sub(figure.positionOf(parent, from)).length();
			const width = Math.min(length * WIDTH, this.size * WIDEST);
			turn.setFromUnitVectors(UP, along.normalize());
			bones.setMatrixAt(index, matrix.compose(from, turn, scale.set(width, length, width)));
			bones.setColorAt(index, paint(parent));
			for (const end of [parent, child]) widths.set(end, Math.max(width, widths.get(end) ?? 0));
		}
		for (const [index, joint] of this.joints.entries()) {
			scale.setScalar(0.7 * (widths.get(joint) || this.size * WIDEST));
			balls.setMatrixAt(index, matrix.compose(figure.positionOf(joint, from), turn.identity(), scale));
			balls.setColorAt(index, paint(joint));
		}
		for (const { instanceMatrix, instanceColor } of [balls, bones]) {
			instanceMatrix.needsUpdate = true;
			if (instanceColor) instanceColor.needsUpdate = true;
		}
	}

	dispose(): void {
		this.group.removeFromParent();
		this.balls.dispose();
		this.bones.dispose();
	}
}
