// An articulated node's matrix is its own transform times its stages. The product may have shear, and a clip may set
// the node's transform, so the stages are applied each time that three.js composes the matrix, and to nothing else.
import { Matrix4, Object3D, type Vector3Like, type Vector3Tuple } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { AGI_ARTICULATIONS, STAGE_TYPES, type StageType } from '../../extensions/agi-articulations/names.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { describeValue, JsonField } from '../../extensions/json/json-field.js';
import { quote } from '../../extensions/util/text.js';
import { type AimResult, aimStages, checkAimable } from '../../transforms/articulation/aim-stages.js';
import { StageCatalogue } from '../../transforms/articulation/stage-catalogue.js';
import { theOne } from '../../transforms/edit/the-one.js';
import {
	listMotions,
	motionsMatrix,
	type ReadonlyArticulation,
	type ReadonlyStage,
} from '../../transforms/rig/stages.js';
import { type Listening, warnOnConsole } from './report.js';

export interface LiveArticulationsOptions extends Listening {
	/** The objects to move: `gltf.scene` by default, or a clone of it. */
	root?: Object3D;
}

export interface LiveStage {
	/** The name for `get` and `set`, in the form `Articulation.Stage`. */
	key: string;
	/** Whether the stage translates, rotates or scales, and on which axis. */
	type: StageType;
	/** The lower limit of its value. */
	minimumValue: number;
	/** The upper limit of its value. */
	maximumValue: number;
	/** The value that it starts with. */
	initialValue: number;
}

type Target = Vector3Like | Vector3Tuple | Object3D;

interface Articulation extends ReadonlyArticulation {
	/** Parents first. */
	objects: Object3D[];
	/** Its stages at their present values. */
	offset: Matrix4;
}

function readArticulation(field: JsonField): Articulation {
	const stages = field
		.get('stages')
		.items()
		.map((stage): ReadonlyStage => {
			const [name, type] = [stage.get('name').string(), stage.get('type').oneOf(STAGE_TYPES)];
			const [least, most, initial] = ['minimum', 'maximum', 'initial'].map((key) => stage.get(`${key}Value`).number());
			return {
				getName: () => name,
				getType: () => type,
				getMinimumValue: () => least,
				getMaximumValue: () => most,
				getInitialValue: () => initial,
			};
		});
	const [name, pointing] = [field.get('name').string(), field.get('pointingVector').optional()?.numbers(3) ?? null];
	return {
		getName: () => name,
		listStages: () => stages,
		getPointingVector: () => pointing,
		objects: [],
		offset: new Matrix4(),
	};
}

/** The loader changes a name that tracks cannot hold or that another object has, and keeps the file's here. */
const nameOf = (object: Object3D): string => object.userData.name ?? object.name;

/**
 * The `AGI_articulations` of a loaded model. Its stages start at their initial values.
 *
 * @example
 * ```ts
 * const gltf = await new GLTFLoader().loadAsync('rover.glb');
 * const rover = new LiveArticulations(gltf);
 * rover.set('Wheels.Drive', 45);
 * rover.aim('Dish', satellite);
 * rover.getAttachPoint('ToolMount').add(drill);
 * ```
 */
export class LiveArticulations {
	/** The stages of all the model's articulations. */
	readonly stages: readonly LiveStage[];
	readonly #catalogue: StageCatalogue<Articulation, ReadonlyStage>;
	readonly #values: Map<ReadonlyStage, number>;
	readonly #attachPoints: Object3D[] = [];
	readonly #onDiagnostic: Required<Listening>['onDiagnostic'];
	readonly #clamped = new Set<string>();

	constructor(gltf: GLTF, { root = gltf?.scene, onDiagnostic = warnOnConsole }: LiveArticulationsOptions = {}) {
		if (!gltf?.parser || !root)
			throw new RigError('USAGE', `expected the result of a GLTFLoader, with a scene, found ${describeValue(gltf)}.`);
		const articulations = new JsonField(gltf.parser.json)
			.extension(AGI_ARTICULATIONS)
			.get('articulations')
			.items()
			.map(readArticulation);
		this.#onDiagnostic = onDiagnostic;
		this.#catalogue = new StageCatalogue(articulations);
		this.#values = this.#catalogue.resolve();
		this.stages = this.#catalogue.stages.map(({ key, stage }) => ({
			key,
			type: stage.getType(),
			minimumValue: stage.getMinimumValue(),
			maximumValue: stage.getMaximumValue(),
			initialValue: stage.getInitialValue(),
		}));

		// The loader leaves an extension that it does not know in the user data, which a clone has too.
		const stack = [root];
		for (let object = stack.pop(); object; object = stack.pop()) {
			const { articulationName: name, isAttachPoint } = object.userData.gltfExtensions?.[AGI_ARTICULATIONS] ?? {};
			if (isAttachPoint) this.#attachPoints.push(object);
			if (name !== undefined) this.#catalogue.findArticulation(String(name)).objects.push(object);
			stack.push(...object.children.toReversed());
		}
		for (const articulation of articulations) {
			for (const object of articulation.objects) {
				object.updateMatrix = () => {
					Object3D.prototype.updateMatrix.call(object);
					object.matrix.multiply(articulation.offset);
				};
			}
			this.#apply(articulation);
		}
	}

	/** The names of the attach points, as the file has them. */
	get attachPoints(): string[] {
		return this.#attachPoints.map(nameOf);
	}

	/** The value of `Articulation.Stage`. */
	get(key: string): number {
		return this.#values.get(this.#catalogue.findStage(key).stage) ?? 0;
	}

	/** Sets `Articulation.Stage`, and returns its value. One out of range is clamped, with a warning the first time. */
	set(key: string, value: number): number {
		const named = this.#catalogue.findStage(key);
		this.#values.set(named.stage, this.#catalogue.clamp(named, value));
		this.#apply(named.articulation);
		return this.get(key);
	}

	/**
	 * Turns an articulation's one or two rotation stages, within their limits, so that its pointing vector is closest to
	 * a point or an object in the world. It starts from the model's present place and pose.
	 */
	aim(name: string, target: Target): AimResult {
		const articulation = this.#catalogue.findArticulation(name);
		const [object] = articulation.objects;
		checkAimable(articulation, Boolean(object), this.#catalogue.pointerOf(articulation));
		const point = locate(target, object, name);
		articulation.offset.identity();
		object.updateMatrix();
		object.updateWorldMatrix(true, false);
		const node = { name: nameOf(object), world: Float64Array.from(object.matrixWorld.elements) };
		const result = aimStages(articulation, this.#values, node, point);
		this.#apply(articulation);
		return result;
	}

	/** The object of an attach point, with its world matrix up to date. What is added to it moves with it. */
	getAttachPoint(name: string): Object3D {
		const object = theOne(
			this.#attachPoints.filter((each) => nameOf(each) === name),
			'attach point',
			name,
			this.attachPoints,
		);
		object.updateWorldMatrix(true, false);
		return object;
	}

	/** Leaves the model as the loader made it, without any stage. */
	dispose(): void {
		for (const { objects } of this.#catalogue.articulations) {
			for (const object of objects.splice(0)) {
				Reflect.deleteProperty(object, 'updateMatrix');
				object.updateMatrix();
			}
		}
	}

	#apply(articulation: Articulation): void {
		articulation.offset.fromArray(motionsMatrix(listMotions(articulation, this.#values)));
		for (const object of articulation.objects) object.updateMatrix();
		for (const [key, warning] of this.#catalogue.clamped) {
			if (!this.#clamped.has(key)) this.#onDiagnostic(warning);
			this.#clamped.add(key);
		}
	}
}

/** Where a target is in the world. */
function locate(target: Target, turning: Object3D, name: string): number[] {
	if (target instanceof Object3D) {
		for (let above: Object3D | null = target; above; above = above.parent) {
			if (above === turning)
				throw new RigError('USAGE', `${quote(name)} cannot aim at ${quote(nameOf(target))}, which turns with it.`);
		}
		target.updateWorldMatrix(true, false);
		return target.matrixWorld.elements.slice(12, 15);
	}
	const point = Array.isArray(target) ? target : [target?.x, target?.y, target?.z];
	if (point.length === 3 && point.every(Number.isFinite)) return point;
	throw new RigError('USAGE', `expected a point or an Object3D for ${quote(name)}, found ${describeValue(target)}.`);
}
