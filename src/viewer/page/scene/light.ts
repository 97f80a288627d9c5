import { type Camera, DirectionalLight, HemisphereLight, type Object3D, ShaderChunk } from 'three';

// Metal shows only what it reflects. A sky that is a formula gives it something, at none of the cost of an
// environment map, which takes a machine without a graphics card ten seconds to filter.
ShaderChunk.lights_fragment_maps += `
#if defined( RE_IndirectSpecular )
	vec3 mirrored = mix( reflect( - geometryViewDir, geometryNormal ), geometryNormal, pow2( material.roughness ) );
	float blur = 0.15 + material.roughness;
	radiance += mix( 0.08, 0.6, smoothstep( - blur, blur, dot( mirrored, viewMatrix[ 1 ].xyz ) ) );
#endif`;

const [KEY, SKY] = [2.1, 1.6];
const DIMMED = 0.3;

/**
 * A sky, and a key light that goes with the camera, so that no side of a model is in the dark. Returns a function that
 * dims them.
 */
export function addLight(scene: Object3D, camera: Camera): (isDim: boolean) => void {
	const key = new DirectionalLight(0xfff6ea, KEY);
	key.position.set(-0.7, 0.9, 1);
	const sky = new HemisphereLight(0xf2f6ff, 0x96918c, SKY);
	scene.add(sky, camera.add(key, key.target));
	return (isDim) => {
		key.intensity = isDim ? KEY * DIMMED : KEY;
		sky.intensity = isDim ? SKY * DIMMED : SKY;
	};
}
