import type { vec3 } from '@gltf-transform/core';
import { Parametric } from '../property/parametric.js';
import type { PropertyKind } from '../property/rig-property.js';

export const KHR_IMPLICIT_SHAPES = 'KHR_implicit_shapes';

/** The dimensions of a capsule or a cylinder. */
interface RoundSizes {
	/** The length along Y. For a capsule, it is the distance between the centres of its caps. Default: 0.5. */
	height?: number;
	/** The radius at the +Y end. Default: 0.25. */
	radiusTop?: number;
	/** The radius at the -Y end. Default: 0.25. */
	radiusBottom?: number;
}

/** The type and dimensions of a shape. A shape is centred on its node, with Y as its axis. */
export interface ImplicitShapeParameters {
	/** The type of shape, which is also the name of the property that holds its dimensions. */
	type: 'plane' | 'sphere' | 'box' | 'capsule' | 'cylinder' | (string & {});
	/** The dimensions of a plane. */
	plane?: {
		/** The size along X. Default: infinite. */
		sizeX?: number;
		/** The size along Z. Default: infinite. */
		sizeZ?: number;
		/** Whether both sides of the plane are solid. */
		doubleSided?: boolean;
	};
	/** The dimensions of a sphere. */
	sphere?: {
		/** The radius. Default: 0.5. */
		radius?: number;
	};
	/** The dimensions of a box. */
	box?: {
		/** The full length along each axis. Default: 1 each. */
		size?: vec3;
	};
	/** The dimensions of a capsule. */
	capsule?: RoundSizes;
	/** The dimensions of a cylinder. */
	cylinder?: RoundSizes;
}

/** A solid that is given by a few numbers. */
export class ImplicitShape extends Parametric<ImplicitShapeParameters> {
	protected kind(): PropertyKind {
		return { extensionName: KHR_IMPLICIT_SHAPES, propertyType: 'ImplicitShape', parentTypes: [] };
	}
}
