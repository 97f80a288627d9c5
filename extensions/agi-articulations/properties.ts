import { type IProperty, PropertyType, RefList, type vec3 } from '@gltf-transform/core';
import { type PropertyKind, RigProperty } from '../property/rig-property.js';
import { AGI_ARTICULATIONS, type StageType } from './names.js';

export { AGI_ARTICULATIONS, STAGE_TYPES, type StageType } from './names.js';

function kindOf(propertyType: string, ...parentTypes: string[]): PropertyKind {
	return { extensionName: AGI_ARTICULATIONS, propertyType, parentTypes };
}

interface IArticulationStage extends IProperty {
	type: StageType;
	minimumValue: number;
	maximumValue: number;
	initialValue: number;
}

/** One degree of freedom of an {@link Articulation}, with its limits. */
export class ArticulationStage extends RigProperty<IArticulationStage> {
	protected kind(): PropertyKind {
		return kindOf('ArticulationStage');
	}
	protected ownDefaults(): Omit<IArticulationStage, keyof IProperty> {
		return { type: 'xTranslate', minimumValue: 0, maximumValue: 0, initialValue: 0 };
	}

	/** Whether the stage translates, rotates or scales, and on which axis. */
	getType(): StageType {
		return this.get('type');
	}
	setType(type: StageType): this {
		return this.set('type', type);
	}
	/** The lower limit of the stage's value. */
	getMinimumValue(): number {
		return this.get('minimumValue');
	}
	setMinimumValue(value: number): this {
		return this.set('minimumValue', value);
	}
	/** The upper limit of the stage's value. */
	getMaximumValue(): number {
		return this.get('maximumValue');
	}
	setMaximumValue(value: number): this {
		return this.set('maximumValue', value);
	}
	/** The value that the stage has until another is set. */
	getInitialValue(): number {
		return this.get('initialValue');
	}
	setInitialValue(value: number): this {
		return this.set('initialValue', value);
	}
}

interface IArticulation extends IProperty {
	stages: RefList<ArticulationStage>;
	pointingVector: vec3 | null;
}

/** A named list of stages, applied in order after the transform of each node that uses it. */
export class Articulation extends RigProperty<IArticulation> {
	protected kind(): PropertyKind {
		return kindOf('Articulation');
	}
	protected ownDefaults(): Omit<IArticulation, keyof IProperty> {
		return { stages: new RefList<ArticulationStage>(), pointingVector: null };
	}

	/** Lists the stages, in the order in which they are applied. */
	listStages(): ArticulationStage[] {
		return this.listRefs('stages');
	}
	addStage(stage: ArticulationStage): this {
		return this.addRef('stages', stage);
	}
	removeStage(stage: ArticulationStage): this {
		return this.removeRef('stages', stage);
	}
	/** The direction, in the node's own space, that aiming turns to a target. */
	getPointingVector(): vec3 | null {
		return this.get('pointingVector');
	}
	setPointingVector(vector: vec3 | null): this {
		return this.set('pointingVector', vector);
	}
}

interface IArticulatedNode extends IProperty {
	articulation: Articulation;
	attachPoint: boolean;
}

/** What `AGI_articulations` says about one node. */
export class ArticulatedNode extends RigProperty<IArticulatedNode> {
	protected kind(): PropertyKind {
		return kindOf('ArticulatedNode', PropertyType.NODE);
	}
	protected ownDefaults(): { articulation: null; attachPoint: boolean } {
		return { articulation: null, attachPoint: false };
	}

	/** The articulation that moves the node, if any. */
	getArticulation(): Articulation | null {
		return this.getRef('articulation');
	}
	setArticulation(articulation: Articulation | null): this {
		return this.setRef('articulation', articulation);
	}
	/** Whether the node marks a point where other models can be attached. */
	isAttachPoint(): boolean {
		return this.get('attachPoint');
	}
	setAttachPoint(attachPoint: boolean): this {
		return this.set('attachPoint', attachPoint);
	}
}
