// Morphs and skins on the graphics card, by the rules of `deformInto`. three.js's own skinning stops at four influences,
// and turns normals by the blended matrix where they need its inverse transpose.
//
// The code goes at the top of a vertex shader's `main`, where it hides the attributes `position` and `normal` behind
// deformed ones. So it serves any material, without knowing what else that shader does.
import { type DataTexture, type Material, Uniform } from 'three';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import type { Geometry, Instance } from '../../../../transforms/rig/snapshot.js';
import { GLSL_TEXEL_AT } from './data-texture.js';
import type { PoseTexture } from './pose-texture.js';
import { packVertexLists, type VertexLists } from './vertex-lists.js';

const MAIN = `
attribute uvec3 spans;
uniform highp sampler2D vertexLists, poseList;
uniform int matricesAt, weightsAt;
uniform float mirror;
${GLSL_TEXEL_AT}

mat3x4 rowsOf(float joint) {
	int at = matricesAt + 3 * int(joint);
	return mat3x4(texelAt(poseList, at), texelAt(poseList, at + 1), texelAt(poseList, at + 2));
}

void deform(inout vec3 point, inout vec3 direction) {
	for (int at = int(spans.y); at < int(spans.z); at += 2) {
		vec4 delta = texelAt(vertexLists, at);
		float weight = texelAt(poseList, weightsAt + int(delta.w)).x;
		if (weight == 0.) continue;
		point += weight * delta.xyz;
		direction += weight * texelAt(vertexLists, at + 1).xyz;
	}
	if (matricesAt < 0) return;
	mat3x4 rows = mat3x4(0.);
	for (int at = int(spans.x); at < int(spans.y); at++) {
		vec4 pair = texelAt(vertexLists, at);
		rows += pair.y * rowsOf(pair.x);
		if (pair.w > 0.) rows += pair.w * rowsOf(pair.z);
	}
	rows[0] *= mirror;
	point = vec4(point, 1.) * rows;
	mat3 turn = mat3(rows);
	mat3 cofactors = mat3(cross(turn[1], turn[2]), cross(turn[2], turn[0]), cross(turn[0], turn[1]));
	direction = normalize(direction * cofactors) * (dot(turn[0], cofactors[0]) < 0. ? -1. : 1.);
}

void main() {
	vec3 deformedPosition = position, deformedNormal = normal;
	deform(deformedPosition, deformedNormal);
	vec3 position = deformedPosition, normal = deformedNormal;`;

const packed = new WeakMap<Geometry, VertexLists>();

/** Of one instance. Skinned vertices come out in world space, and those that are only morphed in their node's. */
export class Deformation {
	readonly lists: VertexLists;
	/** Skinned vertices have their x multiplied by it. */
	readonly mirror = new Uniform(1);
	private readonly uniforms: Record<string, Uniform<DataTexture | number>>;

	constructor({ geometry, binding, node }: Instance, { texture, matricesAt, weightsAt }: PoseTexture) {
		this.lists = getOrCreate(packed, geometry, packVertexLists);
		this.uniforms = {
			vertexLists: new Uniform(this.lists.texture),
			poseList: new Uniform(texture),
			matricesAt: new Uniform((binding && matricesAt.get(binding)) ?? -1),
			weightsAt: new Uniform(weightsAt.get(node) ?? 0),
			mirror: this.mirror,
		};
	}

	/** Changes a material, which from then on serves this instance alone. Like materials still share one program. */
	addTo<M extends Material>(material: M): M {
		const compile = material.onBeforeCompile.bind(material);
		const key = `deformed ${material.customProgramCacheKey()}`;
		material.customProgramCacheKey = () => key;
		material.onBeforeCompile = (shader, renderer) => {
			compile(shader, renderer);
			shader.vertexShader = shader.vertexShader.replace('void main() {', MAIN);
			Object.assign(shader.uniforms, this.uniforms);
		};
		return material;
	}
}
