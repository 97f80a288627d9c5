import type { Light } from '@gltf-transform/extensions';
import { DirectionalLight, Group, PointLight, SpotLight } from 'three';
import type { Pose } from '../../../../transforms/rig/pose.js';
import type { Rig } from '../../../../transforms/rig/rig.js';

/** Each one lengthens every shader. */
export const MOST_LAMPS = 16;
const KINDS = { directional: DirectionalLight, point: PointLight, spot: SpotLight };

interface Lamp {
	node: number;
	light: Light;
	object: DirectionalLight | PointLight | SpotLight;
}

/** A file's `KHR_lights_punctual`. They follow their nodes, and the document's values, which a clip may change. */
export class Lamps {
	/** They are off until it is made visible. */
	readonly group = Object.assign(new Group(), { visible: false });
	/** Of those that the file has, which may be more than are lit. */
	readonly count: number;
	private readonly lamps: Lamp[];

	/** `shown` marks the nodes that can be drawn. */
	constructor({ nodes }: Rig, shown: Uint8Array) {
		const found = nodes.flatMap((holder, node) => {
			const light = holder.getExtension<Light>('KHR_lights_punctual');
			return light && shown[node] && Object.hasOwn(KINDS, light.getType()) ? { node, light } : [];
		});
		this.count = found.length;
		this.lamps = found.slice(0, MOST_LAMPS).map((each) => ({ ...each, object: new KINDS[each.light.getType()]() }));
		for (const { object } of this.lamps) {
			object.matrixAutoUpdate = false;
			if ('target' in object) object.add(object.target.translateZ(-1));
			this.group.add(object);
		}
	}

	update(pose: Pose, shown: Uint8Array): void {
		for (const { node, light, object } of this.lamps) {
			object.matrix.fromArray(pose.world(node));
			object.color.fromArray(light.getColor());
			// A change in the number of lights would compile every shader again.
			object.intensity = shown[node] ? light.getIntensity() : 0;
			if ('distance' in object) object.distance = light.getRange() ?? 0;
			if (!(object instanceof SpotLight)) continue;
			object.angle = light.getOuterConeAngle();
			object.penumbra = 1 - light.getInnerConeAngle() / light.getOuterConeAngle();
		}
	}
}
