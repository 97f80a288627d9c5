// A primitive's inputs: each picks an item of its source for every corner, by an index of its own.

import { getOrCreate } from '../../../../extensions/util/collections.js';
import { quote } from '../../../../extensions/util/text.js';
import type { Column as PlainColumn } from '../../mesh/columns.js';
import type { ColladaFile } from '../collada-file.js';
import { indexStrideOf, needInput, readSource, type Source } from '../sources.js';
import type { Element } from '../xml/element.js';
import type { Integers } from '../xml/integers.js';

const WIDTHS = new Map([
	['NORMAL', 3],
	['TEXCOORD', 2],
	['COLOR', 3],
	['TEXTANGENT', 3],
	['TEXBINORMAL', 3],
]);

const DIRECTIONS = ['NORMAL', 'TEXTANGENT', 'TEXBINORMAL'];

export interface Column extends PlainColumn {
	semantic: string;
	set: number;
	source: Source;
}

/** Reads each source once, however many primitives use it, and brings it into the file's unit and up axis. */
export class ColumnReader {
	private readonly sources = new Map<string, Source>();

	constructor(readonly file: ColladaFile) {}

	private sourceOf(input: Element, least: number): Source {
		const { semantic = '', source: url } = input.attributes;
		const element = this.file.need(input, url, 'source');
		const quantity = semantic === 'POSITION' ? 'translation' : DIRECTIONS.includes(semantic) && 'direction';
		return getOrCreate(this.sources, `${element.order} ${least} ${quantity}`, () => {
			const source = readSource(this.file, input, least);
			const change = this.file.frames.changeOf(element);
			if (!change || !quantity || source.width < 3) return source;
			return { ...source, values: change.apply(quantity, source.values, source.width) };
		});
	}

	usableSource(input: Element | undefined, width: number | undefined): Source | undefined {
		if (!input || !width) return undefined;
		const source = this.sourceOf(input, width);
		return source.count > 0 && source.width >= width ? source : undefined;
	}

	positionsOf(geometry: Element): Source {
		const source = this.sourceOf(needInput(geometry.need('mesh').need('vertices'), 'POSITION'), 3);
		if (source.width >= 3) return source;
		throw source.element.error('DATA_MISMATCH', `has ${source.width} numbers an item, and a position needs 3.`);
	}

	/** The positions come first, and the rest by set. */
	read(geometry: Element, primitive: Element, indices: Integers): Column[] {
		const stride = indexStrideOf(primitive);
		const vertex = needInput(primitive, 'VERTEX');
		const vertexOffset = vertex.count('offset') ?? 0;
		// A mesh has one <vertices>, so a wrong name for it leaves no doubt.
		const vertices = geometry.need('mesh').need('vertices');
		const position = needInput(vertices, 'POSITION');
		const others = [...vertices.all('input'), ...primitive.all('input')].filter(
			(input) => input !== position && input !== vertex,
		);
		const columns = [position, ...others].flatMap((input): Column[] => {
			const semantic = input.attributes.semantic === 'UV' ? 'TEXCOORD' : (input.attributes.semantic ?? '');

			const source = input === position ? this.positionsOf(geometry) : this.usableSource(input, WIDTHS.get(semantic));
			if (!source) {
				this.file.warnings.addOnLine(
					input,
					'COLLADA_INPUT_DROPPED',
					'Vertex inputs that lack numbers or have no equivalent in glTF are skipped',
					semantic,
				);
				return [];
			}
			const offset = input.parent === vertices ? vertexOffset : (input.count('offset') ?? 0);
			const set = input === position ? -1 : Number(input.attributes.set) || 0;
			return [{ semantic, set, source, indices, stride, offset }];
		});
		for (const column of columns) this.checkIndices(primitive, column, column.offset !== vertexOffset);
		return [columns[0], ...columns.slice(1).sort((a, b) => a.set - b.set)];
	}

	private checkIndices(primitive: Element, { semantic, source, indices, stride, offset }: Column, mayLack: boolean) {
		let lacks = false;
		for (let at = offset; at < indices.length; at += stride) {
			if (indices[at] >= 0 && indices[at] < source.count) continue;
			if (indices[at] !== -1 || !mayLack) {
				const reason = `has the ${semantic} index ${indices[at]}, and ${quote(source.element.label)} has ${source.count} items.`;
				throw primitive.error('INDEX_OUT_OF_RANGE', reason);
			}
			indices[at] = 0;
			lacks = true;
		}
		if (lacks)
			this.file.warnings.addOnLine(
				primitive,
				'COLLADA_INDEX_NEGATIVE',
				'Corners with the index -1 take the first item of',
				source.element.label,
			);
	}
}
