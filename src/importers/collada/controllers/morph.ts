// Morph controllers. A COLLADA target is a whole geometry, absolute or relative, so it is gathered at the base's welded
// corners and turned into displacements.
import type { Document, PrimitiveTarget } from '@gltf-transform/core';
import { quote } from '../../../../extensions/util/text.js';
import { createAccessor } from '../../../../transforms/edit/data.js';
import type { Matrix } from '../../../../transforms/math/matrix.js';
import { placeNormals, placePositions } from '../../mesh/attributes.js';
import { gather, indexAt } from '../../mesh/columns.js';
import type { ColladaFile } from '../collada-file.js';
import type { Column, ColumnReader } from '../geometry/columns.js';
import { listPrimitiveElements, readIndices } from '../geometry/faces.js';
import { inputOf, needInput, readNames, readSource } from '../sources.js';
import type { Element } from '../xml/element.js';

export interface Morph {
	element: Element;
	/** Whether a target holds what is added to the base, and not a whole shape. */
	isRelative: boolean;
	geometries: Element[];
	weights: number[];
}

export interface TargetColumns {
	position: Column;
	normal?: Column;
}

export function readMorph(file: ColladaFile, element: Element): Morph {
	const targets = element.need('targets');
	const { names, array } = readNames(file, needInput(targets, 'MORPH_TARGET'));
	const { values } = readSource(file, needInput(targets, 'MORPH_WEIGHT'), 1);
	return {
		element,
		isRelative: element.attributes.method === 'RELATIVE',
		geometries: names.map((name) => file.need(array, name, 'geometry')),
		weights: names.map((_, target) => values[target] ?? 0),
	};
}

/** What each target has for the corners of the base's primitive at `place`. */
export function listTargetColumns(
	reader: ColumnReader,
	morph: Morph,
	place: number,
	position: Column,
	normal: Column | undefined,
): TargetColumns[] {
	return morph.geometries.map((geometry) => {
		const source = reader.positionsOf(geometry);
		if (source.count !== position.source.count) {
			const reason = `has ${position.source.count} vertices, and its target ${quote(geometry.label)} has ${source.count}.`;
			throw morph.element.error('DATA_MISMATCH', reason);
		}
		return { position: { ...position, source }, normal: normal && findNormals(reader, geometry, place, position) };
	});
}

/** A target's normals belong to its vertices, or to the corners of faces that are the base's. */
function findNormals(reader: ColumnReader, geometry: Element, place: number, position: Column): Column | undefined {
	const input = inputOf(geometry.need('mesh').need('vertices'), 'NORMAL');
	const source = reader.usableSource(input, 3);
	if (source && source.count >= position.source.count) return { ...position, source };
	const primitive = listPrimitiveElements(geometry).at(place);
	if (!primitive || !inputOf(primitive, 'NORMAL')) return undefined;
	const columns = reader.read(geometry, primitive, readIndices(primitive));
	if (haveSameCorners(columns[0], position)) return columns.find(({ semantic }) => semantic === 'NORMAL');
	reader.file.warnings.addOnLine(
		primitive,
		'COLLADA_MORPH_NORMALS_DROPPED',
		"Normals are skipped in targets whose faces are not the base's",
		geometry.label,
	);
	return undefined;
}

function haveSameCorners(a: Column, b: Column): boolean {
	const count = a.indices.length / a.stride;
	if (count !== b.indices.length / b.stride) return false;
	for (let corner = 0; corner < count; corner++) if (indexAt(a, corner) !== indexAt(b, corner)) return false;
	return true;
}

/** The base's vertices. `positions` and `normals` have the bind shape in them. */
interface Base {
	corners: Uint32Array;
	positions: Float32Array;
	normal?: Column;
	normals?: Float32Array;
	bindShape: Matrix;
}

function addInto<T extends Float32Array>(values: T, other: Float32Array, factor: number): T {
	for (let at = 0; at < values.length; at++) values[at] += factor * other[at];
	return values;
}

export function createTargets(
	document: Document,
	morph: Morph,
	targets: TargetColumns[],
	base: Base,
): PrimitiveTarget[] {
	const { corners, bindShape } = base;
	// Some engines need every target to have the same attributes.
	const hasNormals = targets.some(({ normal }) => normal);
	return targets.map(({ position, normal }, index) => {
		const target = document.createPrimitiveTarget(morph.geometries[index].label);
		const moves = placePositions(gather(position, corners, 3), bindShape, morph.isRelative ? 0 : 1);
		if (!morph.isRelative) addInto(moves, base.positions, -1);
		target.setAttribute('POSITION', createAccessor(document, 'VEC3', moves));
		if (!hasNormals || !base.normal || !base.normals) return target;
		const turns = gather(normal ?? base.normal, corners, 3);
		if (normal && morph.isRelative) addInto(turns, gather(base.normal, corners, 3), 1);
		addInto(placeNormals(turns, bindShape), base.normals, -1);
		return target.setAttribute('NORMAL', createAccessor(document, 'VEC3', turns));
	});
}
