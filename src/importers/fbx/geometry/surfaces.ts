// A geometry as glTF primitives, one for each of its materials.
import type { Document, GLTF, Primitive, TypedArray } from '@gltf-transform/core';
import { getOrCreate } from '../../../../extensions/util/collections.js';
import { createAccessor } from '../../../../transforms/edit/data.js';
import { type Matrix, transformInto } from '../../../../transforms/math/matrix.js';
import { flipWinding, placeNormals, readColors, readTangents, readTexCoords } from '../../mesh/attributes.js';
import { type Column, gather } from '../../mesh/columns.js';
import { gatherInfluences } from '../../mesh/influences.js';
import { Triangulator } from '../../mesh/triangulate.js';
import { weld } from '../../mesh/weld.js';
import { childOf, textOf } from '../container/records.js';
import type { Polygons } from './polygons.js';
import { arePosed, type SavedPose, turnBack } from './posed-normals.js';
import { createTargets, type Shape } from './shapes.js';

/** What is done to a geometry's vertices. */
export interface Deformers {
	/** Takes them to the space of their node, or of their skin. */
	matrix: Matrix;
	flipsWinding: boolean;
	skin?: SavedPose;
	shapes: readonly Shape[];
	/** Is told the bytes of each accessor before it is made. */
	spend(bytes: number): void;
}

/** A primitive that has no material yet. */
export interface Surface {
	primitive: Primitive;
	/** The place of its material among those of a model. */
	slot: number;
	/** In version 6100: for each material property, the place of its texture among those of a model. */
	textures: Map<string, number>;
	uvNames: string[];
}

interface Layers {
	normal?: Column;
	tangent?: Column;
	binormal?: Column;
	uvs: { name: string; column: Column }[];
	colors: Column[];
}

export function readSurfaces(document: Document, polygons: Polygons, deformers: Deformers): Surface[] {
	const { geometry, points, corners } = polygons;
	const values = new Float32Array(points.length);
	for (let at = 0; at < values.length; at += 3) transformInto(values, at, deformers.matrix, points, at, 1);
	const position: Column = { source: { values, width: 3 }, indices: corners, stride: 1, offset: 0 };
	const layers = readLayers(polygons, deformers.skin);
	const uvNames = layers.uvs.map(({ name }) => name);

	const slotOf = polygons.perPolygon(polygons.elements('Material')[0], 'Materials');
	const textureLayers = geometry.record.children.flatMap((element) => {
		const property = /^LayerElement(\w*?)_?Textures?$/.exec(element.name)?.[1];
		if (property === undefined || !childOf(element, 'TextureId')) return [];
		return [{ property: property || 'Diffuse', textureOf: polygons.perPolygon(element, 'TextureId') }];
	});
	const groups = new Map<number | string, number[]>();
	for (let polygon = 0; polygon < polygons.count; polygon++) {
		let key: number | string = slotOf(polygon);
		for (const { textureOf } of textureLayers) key = `${key} ${textureOf(polygon)}`;
		if (polygons.starts[polygon + 1] - polygons.starts[polygon] >= 3) getOrCreate(groups, key, newList).push(polygon);
		else geometry.warn('FBX_FACE_DROPPED', 'Points and edges that belong to no face are skipped in');
	}
	return [...groups.values()]
		.sort((a, b) => slotOf(a[0]) - slotOf(b[0]))
		.map((group) => ({
			primitive: createPrimitive(
				document,
				polygons,
				position,
				layers,
				triangulate(polygons, position, group),
				deformers,
			),
			slot: slotOf(group[0]),
			textures: new Map(textureLayers.toReversed().map(({ property, textureOf }) => [property, textureOf(group[0])])),
			uvNames,
		}));
}

const newList = (): number[] => [];

function readLayers(polygons: Polygons, skin: SavedPose | undefined): Layers {
	const first = (kind: string, name: string) => {
		const [element] = polygons.elements(kind);
		return element && polygons.column(element, name, 3);
	};
	const normal = first('Normal', 'Normals');
	const warn = (text: string) => polygons.geometry.warn('FBX_LAYER_DROPPED', text);
	if (polygons.elements('Normal').length > 1) warn('Further sets of normals are skipped in');
	if (
		!normal &&
		polygons.elements('Smoothing').some((element) => polygons.geometry.list('Smoothing', element).some(Boolean))
	)
		warn('Smoothing groups are skipped, and meshes without normals are shaded flat. Export normals for');
	const isPosed = normal && skin && arePosed(polygons, normal, skin);
	if (isPosed) {
		const cause = "Normals that fit the saved pose, and not the bind pose's vertices, are rotated to the bind pose in";
		polygons.geometry.warn('FBX_NORMALS_REPAIRED', cause);
	}
	const bound = (column: Column | undefined) => (column && isPosed ? turnBack(polygons, column, skin) : column);
	return {
		normal: bound(normal),
		tangent: normal && bound(first('Tangent', 'Tangents')),
		binormal: normal && bound(first('Binormal', 'Binormals')),
		uvs: polygons.elements('UV').flatMap((element) => {
			const column = polygons.column(element, 'UV', 2);
			return column ? [{ name: textOf(childOf(element, 'Name')), column }] : [];
		}),
		colors: polygons.elements('Color').flatMap((element) => polygons.column(element, 'Colors', 4, 'ColorIndex') ?? []),
	};
}

function triangulate({ starts }: Polygons, position: Column, group: readonly number[]): Uint32Array {
	const sizeOf = (polygon: number) => starts[polygon + 1] - starts[polygon];
	const triangulator = new Triangulator(
		position,
		group.reduce((sum, polygon) => sum + sizeOf(polygon) - 2, 0),
	);
	for (const polygon of group) triangulator.addPolygon(starts[polygon], sizeOf(polygon));
	return triangulator.finish();
}

function createPrimitive(
	document: Document,
	{ geometry, pointCount }: Polygons,
	position: Column,
	{ normal, tangent, binormal, uvs, colors }: Layers,
	drawn: Uint32Array,
	{ matrix, flipsWinding, skin, shapes, spend }: Deformers,
): Primitive {
	const others = [normal, tangent, binormal, ...uvs.map(({ column }) => column), ...colors];
	const { indices, corners } = weld(
		position,
		others.filter((column) => column !== undefined),
		drawn,
	);
	if (flipsWinding) flipWinding(indices);
	spend(indices.byteLength + corners.length * (4 * 4 * others.length + 2 * 3 * 4 * shapes.length));

	const primitive = document.createPrimitive().setIndices(createAccessor(document, 'SCALAR', indices));
	const add = (semantic: string, values: TypedArray) => {
		const type = `VEC${values.length / corners.length}` as GLTF.AccessorType;
		primitive.setAttribute(semantic, createAccessor(document, type, values));
	};
	const normals = normal && placeNormals(gather(normal, corners, 3), matrix);
	add('POSITION', gather(position, corners, 3));
	if (normals) add('NORMAL', normals);
	if (normals && tangent) add('TANGENT', readTangents([tangent, binormal], corners, normals, matrix));
	for (const [set, { column }] of uvs.entries()) add(`TEXCOORD_${set}`, readTexCoords(column, corners));
	const onClamped = () => geometry.warn('FBX_COLOR_CLAMPED', 'Vertex colours outside 0 to 1 are clamped in');
	for (const [set, column] of colors.entries()) add(`COLOR_${set}`, readColors(column, corners, onClamped));
	for (const [set, { joints, weights }] of (skin
		? gatherInfluences(skin.influences, position, corners)
		: []
	).entries()) {
		add(`JOINTS_${set}`, joints);
		add(`WEIGHTS_${set}`, weights);
	}
	for (const target of createTargets(document, shapes, { position, normal, normals, corners, pointCount, matrix }))
		primitive.addTarget(target);
	return primitive;
}
