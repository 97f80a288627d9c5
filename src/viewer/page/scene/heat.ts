// The colours of a heat map, for the shader and for its legend.
import { Color, DoubleSide, type Material, MeshMatcapMaterial, type MeshStandardMaterial } from 'three';
import { byId, element, fill } from '../dom.js';

/** Exactly 0 is grey, so that the least weight shows. */
const NONE = '#6b6f78';
const RAMP = ['#2747e6', '#19c3e6', '#2fd044', '#f5e11e', '#f0281e'];

const glslColour = (hex: string) => `vec3(${new Color(hex).convertLinearToSRGB().toArray().join(', ')})`;
const BLENDS = RAMP.slice(1).map(
	(hex, step) => `hue = mix(hue, ${glslColour(hex)}, clamp(vHeat * ${RAMP.length - 1}. - ${step}., 0., 1.));`,
);
const FRAGMENT = `vec3 hue = ${glslColour(RAMP[0])}; ${BLENDS.join(' ')}
	gl_FragColor = vec4((vHeat > 0. ? hue : ${glslColour(NONE)}) * (.5 + .5 * abs(dot(normal, viewDir))), 1.);`;

/** Colours by the attribute `heat`, from 0 to 1. What the original masks out, as a covered body part, stays out. */
export function heatMaterial(original: Material): MeshMatcapMaterial {
	const { alphaTest, transparent, map, flatShading } = original as MeshStandardMaterial;
	const cutoff = alphaTest || (transparent ? 0.02 : 0);
	const material = new MeshMatcapMaterial({ alphaTest: cutoff, map: cutoff ? map : null, side: DoubleSide });
	material.flatShading = Boolean(flatShading);
	material.onBeforeCompile = (shader) => {
		shader.vertexShader = `attribute float heat; varying float vHeat;\n${shader.vertexShader}`.replace(
			'#include <begin_vertex>',
			'$&\nvHeat = heat;',
		);
		shader.fragmentShader = `varying float vHeat;\n${shader.fragmentShader}`.replace(
			'#include <dithering_fragment>',
			FRAGMENT,
		);
	};
	return material;
}

/** The ramp starts with grey, unless `least` has the first colour. */
export function showLegend(title: string, least: string, most: string, { hasGrey = true } = {}): void {
	const ramp = element('div', { className: 'ramp' });
	const stops = hasGrey ? [`${NONE} 5%`, `${RAMP[0]} 5%`, ...RAMP.slice(1)] : RAMP;
	ramp.style.background = `linear-gradient(to right, ${stops.join(', ')})`;
	const ends = [least, most].map((text) => element('span', {}, text));
	fill(byId('legend'), title, ramp, element('div', { className: 'ends dim' }, ...ends));
}
