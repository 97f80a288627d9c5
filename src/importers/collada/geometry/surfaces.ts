// Turns each primitive element of a geometry into a glTF primitive. COLLADA indexes each attribute on its own, so the
// faces are triangulated, equal corners are welded into vertices, and the attributes are gathered for those.
import { type Document, type GLTF, Primitive, type TypedArray } from '@gltf-transform/core';
import { createAccessor } from '../../../../transforms/edit/data.js';
import type { Matrix } from '../../../../transforms/math/matrix.js';
import {
	flipWinding,
	placeNormals,
	placePositions,
	readColors,
	readTangents,
	readTexCoords,
} from '../../mesh/attributes.js';
import { gather } from '../../mesh/columns.js';
import { gatherInfluences, type Influences } from '../../mesh/influences.js';
import { weld } from '../../mesh/weld.js';
import { createTargets, listTargetColumns, type Morph } from '../controllers/morph.js';
import type { Element } from '../xml/element.js';
import type { Column, ColumnReader } from './columns.js';
import { hasShortFaces, isLines, listDrawnCorners, listPrimitiveElements, readIndices } from './faces.js';

/** What controllers do to a geometry's vertices. */
export interface Deformers {
	bindShape: Matrix;
	flipsWinding: boolean;
	influences?: Influences;
	morph?: Morph;
}

/** A primitive that has no material yet. */
export interface Surface {
	element: Element;
	primitive: Primitive;
	/** The `set` number that each `TEXCOORD_n` has in the file. */
	uvSets: number[];
}

export function readSurfaces(
	document: Document,
	reader: ColumnReader,
	geometry: Element,
	deformers: Deformers,
): Surface[] {
	const { warnings } = reader.file;
	const surfaces = listPrimitiveElements(geometry).flatMap((element, place): Surface[] => {
		const indices = readIndices(element);
		if (indices.length === 0) return [];
		const columns = reader.read(geometry, element, indices);
		const drawn = listDrawnCorners(element, columns[0]);
		if (hasShortFaces(element))
			warnings.addOnLine(element, 'COLLADA_FACE_DROPPED', 'Faces with too few corners are skipped in', geometry.label);
		if (drawn?.length === 0) return [];
		const primitive = createPrimitive(document, reader, { element, place, columns, drawn }, deformers);
		const uvSets = columns.filter(({ semantic }) => semantic === 'TEXCOORD').map(({ set }) => set);
		return [{ element, primitive, uvSets }];
	});
	if (surfaces.length === 0)
		warnings.addOnLine(
			geometry,
			'COLLADA_GEOMETRY_EMPTY',
			'Geometries with no faces or lines are skipped',
			geometry.label,
		);
	return surfaces;
}

interface Faces {
	element: Element;
	/** Its place among the geometry's primitives. */
	place: number;
	columns: Column[];
	drawn: Uint32Array | null;
}

function createPrimitive(document: Document, reader: ColumnReader, faces: Faces, deformers: Deformers): Primitive {
	const { element, place, columns, drawn } = faces;
	const { bindShape, influences, morph } = deformers;
	const all = (wanted: string) => columns.filter(({ semantic }) => semantic === wanted);
	const [position] = columns;
	const [normal, tangent, binormal] = ['NORMAL', 'TEXTANGENT', 'TEXBINORMAL'].map((semantic) => all(semantic).at(0));
	const targets = morph ? listTargetColumns(reader, morph, place, position, normal) : [];
	const targetNormals = targets.flatMap((target) => target.normal ?? []);
	const { indices, corners } = weld(position, [...columns.slice(1), ...targetNormals], drawn);
	if (deformers.flipsWinding && !isLines(element)) flipWinding(indices);

	const primitive = document.createPrimitive().setIndices(createAccessor(document, 'SCALAR', indices));
	if (isLines(element)) primitive.setMode(Primitive.Mode.LINES);
	const add = (semantic: string, values: TypedArray) => {
		const type = `VEC${values.length / corners.length}` as GLTF.AccessorType;
		primitive.setAttribute(semantic, createAccessor(document, type, values));
	};
	const positions = placePositions(gather(position, corners, 3), bindShape);
	const normals = normal && placeNormals(gather(normal, corners, 3), bindShape);
	add('POSITION', positions);
	if (normals) add('NORMAL', normals);
	if (normals && tangent) add('TANGENT', readTangents([tangent, binormal], corners, normals, bindShape));
	for (const [set, column] of all('TEXCOORD').entries()) add(`TEXCOORD_${set}`, readTexCoords(column, corners));
	for (const [set, column] of all('COLOR').entries()) {
		const { element: source } = column.source;
		const cause = 'Vertex colours outside 0 to 1 are clamped in';
		const warn = () => reader.file.warnings.addOnLine(source, 'COLLADA_COLOR_CLAMPED', cause, source.label);
		add(`COLOR_${set}`, readColors(column, corners, warn));
	}
	if (all('NORMAL').length > 1 || all('TEXTANGENT').length > (normals ? 1 : 0))
		reader.file.warnings.addOnLine(
			element,
			'COLLADA_INPUT_DROPPED',
			'Further sets of normals or tangents, and tangents without normals, are skipped',
		);
	for (const [set, { joints, weights }] of (influences
		? gatherInfluences(influences, position, corners)
		: []
	).entries()) {
		add(`JOINTS_${set}`, joints);
		add(`WEIGHTS_${set}`, weights);
	}
	if (morph)
		for (const target of createTargets(document, morph, targets, { corners, positions, normal, normals, bindShape }))
			primitive.addTarget(target);
	return primitive;
}
