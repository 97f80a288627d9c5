import { type IProperty, PropertyType } from '@gltf-transform/core';
import { type PropertyKind, RigProperty } from '../property/rig-property.js';

export const AGI_STK_METADATA = 'AGI_stk_metadata';

interface ISolarPanelGroup extends IProperty {
	efficiency: number;
}

/** A named group of nodes whose geometry collects solar power. */
export class SolarPanelGroup extends RigProperty<ISolarPanelGroup> {
	protected kind(): PropertyKind {
		return { extensionName: AGI_STK_METADATA, propertyType: 'SolarPanelGroup', parentTypes: [] };
	}
	protected ownDefaults(): { efficiency: number } {
		return { efficiency: 0 };
	}

	/** The efficiency of the panels in percent, from 0 to 100. */
	getEfficiency(): number {
		return this.get('efficiency');
	}
	setEfficiency(percent: number): this {
		return this.set('efficiency', percent);
	}
}

interface IStkNode extends IProperty {
	solarPanelGroup: SolarPanelGroup;
	noObscuration: boolean;
}

/** What `AGI_stk_metadata` says about one node's geometry. */
export class StkNode extends RigProperty<IStkNode> {
	protected kind(): PropertyKind {
		return { extensionName: AGI_STK_METADATA, propertyType: 'StkNode', parentTypes: [PropertyType.NODE] };
	}
	protected ownDefaults(): { solarPanelGroup: null; noObscuration: boolean } {
		return { solarPanelGroup: null, noObscuration: false };
	}

	/** The solar panel group that the geometry belongs to, if any. */
	getSolarPanelGroup(): SolarPanelGroup | null {
		return this.getRef('solarPanelGroup');
	}
	setSolarPanelGroup(group: SolarPanelGroup | null): this {
		return this.setRef('solarPanelGroup', group);
	}
	/** Whether sensors see through the geometry. */
	getNoObscuration(): boolean {
		return this.get('noObscuration');
	}
	setNoObscuration(noObscuration: boolean): this {
		return this.set('noObscuration', noObscuration);
	}
}
