// What a pointer below /materials/N means to three.js.
import { Color, type Material, Texture, Vector2 } from 'three';
import type { Numbers } from '../../../../../transforms/math/matrix.js';
import type { Animatable } from './animatable.js';

/** By the last part of the pointer, where three.js has another name. No two extensions share one of these. */
const FACTORS: Record<string, string> = {
	alphaCutoff: 'alphaTest',
	anisotropyStrength: 'anisotropy',
	baseColorFactor: 'color',
	clearcoatFactor: 'clearcoat',
	clearcoatRoughnessFactor: 'clearcoatRoughness',
	diffuseRoughnessFactor: 'diffuseRoughness',
	emissiveFactor: 'emissive',
	emissiveStrength: 'emissiveIntensity',
	iridescenceFactor: 'iridescence',
	iridescenceIor: 'iridescenceIOR',
	metallicFactor: 'metalness',
	roughnessFactor: 'roughness',
	sheenColorFactor: 'sheenColor',
	sheenRoughnessFactor: 'sheenRoughness',
	specularColorFactor: 'specularColor',
	specularFactor: 'specularIntensity',
	thicknessFactor: 'thickness',
	transmissionFactor: 'transmission',
	'clearcoatNormalTexture/scale': 'clearcoatNormalScale',
	'normalTexture/scale': 'normalScale',
	'occlusionTexture/strength': 'aoMapIntensity',
	'shadingShiftTexture/scale': 'shadingShiftTextureScale',
};
/** The others have `Map` for `Texture`, or in MToon their own name. */
const MAPS: Record<string, string[]> = {
	baseColorTexture: ['map'],
	metallicRoughnessTexture: ['metalnessMap', 'roughnessMap'],
	occlusionTexture: ['aoMap'],
	specularTexture: ['specularIntensityMap'],
};
const FACTOR = /^(?:\/pbrMetallicRoughness|\/extensions\/(?:KHR_materials_\w+|VRMC_materials_mtoon))?\/([\w/]+)$/;
const TRANSFORM = /\/(\w+Texture)\/extensions\/KHR_texture_transform\/(offset|rotation|scale)$/;

const fieldsOf = (material: Material) => material as unknown as Record<string, unknown>;

/** glTF scales, then turns. three.js would do it the other way round. */
function composeUvMatrix({ matrix, offset, repeat, rotation }: Texture): void {
	const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
	matrix.set(repeat.x * cos, repeat.y * sin, offset.x, -repeat.x * sin, repeat.y * cos, offset.y, 0, 0, 1);
}

/** Gives the slot a texture of its own, on the same image, since another slot may share the one that it has. */
function ownTexture(original: Material, name: string): Texture[] {
	const texture = fieldsOf(original)[name];
	if (!(texture instanceof Texture)) return [];
	if (texture.userData.slot === `${original.uuid} ${name}`) return [texture];
	const own = Object.assign(texture.clone(), { matrixAutoUpdate: false });
	own.userData.slot = `${original.uuid} ${name}`;
	composeUvMatrix(own);
	fieldsOf(original)[name] = own;
	return [own];
}

function transformOf(original: Material, slot: string, part: string): Animatable | undefined {
	const names = MAPS[slot] ?? [slot, slot.replace(/Texture$/, 'Map')];
	const textures = names.flatMap((name) => ownTexture(original, name));
	if (textures.length === 0) return undefined;
	const vectorOf = (texture: Texture) => (part === 'offset' ? texture.offset : texture.repeat);
	return {
		rest: part === 'rotation' ? [textures[0].rotation] : vectorOf(textures[0]).toArray(),
		set(value) {
			for (const texture of textures) {
				if (part === 'rotation') texture.rotation = value[0];
				else vectorOf(texture).fromArray(value);
				composeUvMatrix(texture);
			}
		},
	};
}

function factorOf(
	original: Material,
	member: string,
): [rest: Numbers, (copy: Material, value: Numbers) => void] | undefined {
	const name = FACTORS[member] ?? member;
	const rest = fieldsOf(original)[name];
	const write = (copy: Material, value: Numbers) => {
		const field = fieldsOf(copy)[name];
		if (field instanceof Color) field.fromArray(value);
		// The loader turns the green channel over where tangents are derived.
		else if (field instanceof Vector2) field.set(value[0], copy.userData.derivesTangents ? -value[0] : value[0]);
		else fieldsOf(copy)[name] = value[0];
		if (name === 'color') copy.opacity = value[3];
	};
	// A cutoff counts only in a masked material.
	if (name === 'alphaTest' && rest === 0) return [[0], () => {}];
	if (rest instanceof Color) return [[...rest.toArray(), original.opacity], write];
	if (rest instanceof Vector2) return [[rest.x], write];
	return typeof rest === 'number' ? [[rest], write] : undefined;
}

/**
 * To be called before the original is copied. Undefined where three.js does not draw what the member names.
 * `copies` is read at each change, so it may grow.
 */
export function materialMember(original: Material, copies: Iterable<Material>, member: string): Animatable | undefined {
	const [, slot, part] = TRANSFORM.exec(member) ?? [];
	if (slot) return transformOf(original, slot, part);
	const factor = factorOf(original, FACTOR.exec(member)?.[1] ?? '');
	if (!factor) return undefined;
	const [rest, write] = factor;
	return {
		rest,
		set(value) {
			for (const copy of copies) write(copy, value);
		},
	};
}
