// What `optimize` did: a line for each step, and a table of before and after.

import { groupBy } from '../../extensions/util/collections.js';
import { pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import { describeFigures, describeInstant, describeOutcome, listMeasured } from '../../transforms/measure/gate.js';
import type { AtlasReport } from '../../transforms/optimize/atlas/report.js';
import type { JoinReport } from '../../transforms/optimize/join/join-meshes.js';
import type { ApartReason } from '../../transforms/optimize/join/node-roles.js';
import type { OptimizeRigReport } from '../../transforms/optimize/options.js';
import type { RenderCost } from '../../transforms/optimize/render-cost.js';
import type { SimplifyReport } from '../../transforms/optimize/simplify/simplify-meshes.js';
import type { ByteCount, FileBytes } from '../io/file-bytes.js';
import type { Reports } from '../jobs/reports.js';
import { summarisePrune } from './skeleton-summaries.js';

const MOST_NAMES = 6;

function formatBytes(bytes: number): string {
	if (bytes < 1e3) return `${bytes} B`;
	return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
}

function summariseAtlas({ atlases }: AtlasReport): string[] {
	if (atlases.length === 0) return ['atlas: no materials to pack'];
	return atlases.map(({ material, from, images, density }) => {
		const sizes = images.map(({ width, height }) => `${width} × ${height}`).join(', ');
		const error = Math.max(0, ...images.map((image) => image.error));
		const remarks = [
			images.length > 0 ? `${pluralize(images.length, 'image')} of ${sizes}` : 'no new image',
			...(density < 1 ? [`scaled to ${Math.round(100 * density)}%`] : []),
			...(error > 0 ? [`saved with an rms error of ${(255 * error).toFixed(1)} in 255`] : []),
		];
		const what = from.length > 1 ? `${from.length} materials became ${quote(material)}` : `cropped ${quote(material)}`;
		return `atlas: ${what}; ${remarks.join('; ')}`;
	});
}

const APART: Record<ApartReason, string> = {
	kept: 'named by --keep',
	articulated: 'articulated',
	switched: 'shown and hidden',
	extension: 'needed by an extension',
	mirrored: 'mirrored by a clip',
	morphs: 'incompatible morph tracks',
	geometry: 'points, lines or incompatible primitives',
};

function listNodes(names: readonly string[]): string {
	const named = names.filter(Boolean).slice(0, MOST_NAMES);
	const others = names.length - named.length;
	if (named.length === 0) return pluralize(others, 'unnamed node');
	return others > 0 ? `${quoteAll(named)} and ${others} more` : quoteAll(named);
}

function summariseJoin({ joined, apart }: JoinReport): string[] {
	return [
		...joined.map(({ node, from }) => `join: ${listNodes(from)} in ${node ? quote(node) : 'one node'}`),
		...[...groupBy(apart, ({ reason }) => reason)].map(
			([reason, nodes]) => `join: not joined (${APART[reason]}): ${listNodes(nodes.map(({ node }) => node))}`,
		),
	];
}

function summariseSimplify({ before, levels }: SimplifyReport): string[] {
	return levels.map(({ triangles, deviation }, level) => {
		const count = `${level > 0 ? `level ${level} has ` : ''}${triangles} of ${pluralize(before, 'triangle')}`;
		const worst = deviation?.meshes[0]?.worst;
		return `simplify: ${count}${level > 0 ? '' : ' remain'}; ${describeOutcome(deviation)}${worst ? ` ${describeInstant(worst)}` : ''}`;
	});
}

function summariseSteps({ steps }: OptimizeRigReport): string[] {
	const lines = steps.atlas ? summariseAtlas(steps.atlas) : [];
	if (steps.join) lines.push(...summariseJoin(steps.join));
	if (steps.joints && steps.joints.removed.length + steps.joints.demoted.length > 0)
		lines.push(summarisePrune({ ...steps.joints, diagnostics: [] }));
	if (steps.simplify) lines.push(...summariseSimplify(steps.simplify));
	if (steps.clips) {
		const { tracks, keys } = steps.clips;
		const ofTracks = `${tracks.after} of ${pluralize(tracks.before, 'track')}`;
		const oldKeys = pluralize(keys.before, 'key');
		lines.push(
			keys.after > keys.before
				? `clips: ${ofTracks} remain, and ${oldKeys} became ${keys.after}`
				: `clips: ${ofTracks} and ${keys.after} of ${oldKeys} remain`,
		);
	}
	return lines;
}

function listCostRows(costs: RenderCost[]): string[][] {
	const row = (label: string, name: keyof RenderCost, format: (value: number) => string = String) => [
		label,
		...costs.map((cost) => format(cost[name])),
	];
	return [
		row('draw calls', 'drawCalls'),
		row('triangles', 'triangles'),
		row('joints', 'joints'),
		row('texture memory', 'textureMemory', formatBytes),
	];
}

function listByteRows(files: (FileBytes | null)[]): string[][] {
	const row = (label: string, counts: (ByteCount | undefined)[]) => [
		label,
		...(['raw', 'gzipped'] as const).flatMap((form) => counts.map((each) => (each ? formatBytes(each[form]) : '-'))),
	];
	const kinds = (['geometry', 'clips', 'textures', 'json'] as const).filter((kind) =>
		files.some((file) => file?.kinds?.[kind].raw),
	);
	return [
		...kinds.map((kind) =>
			row(
				kind === 'json' ? 'JSON' : kind,
				files.map((file) => file?.kinds?.[kind]),
			),
		),
		row(
			'file',
			files.map((file) => file?.total),
		),
	];
}

function tabulate(rows: string[][]): string[] {
	const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
	const pad = (cell: string, column: number) =>
		column === 0 ? cell.padEnd(widthOf(0)) : cell.padStart(widthOf(column));
	return rows.map((row) => `  ${row.map(pad).join('  ')}`);
}

export function describeDeviation({ deviation, totalDeviation }: OptimizeRigReport): string {
	const [worst] = listMeasured(deviation);
	const rounding =
		worst && deviation.max > 0
			? `moves by up to ${describeFigures(deviation)} ${describeInstant(worst.worst)}`
			: 'exact';
	if (totalDeviation === deviation.maxRelative) return rounding;
	return `rounding ${rounding === 'exact' ? 'is exact' : rounding}; all steps add up to ${totalDeviation.toExponential(2)}`;
}

/** The cells of the table, with its head. */
export function listOptimizeRows(report: OptimizeRigReport, { fileBytes }: Partial<Reports>): string[][] {
	return [
		['', 'before', 'after', ...(fileBytes ? ['gzip before', 'gzip after'] : [])],
		...listCostRows([report.before, report.after]),
		...(fileBytes ? listByteRows([fileBytes.before, fileBytes.after]) : []),
	];
}

export function summariseOptimize(report: OptimizeRigReport, all: Partial<Reports>): string[] {
	const table = tabulate(listOptimizeRows(report, all));
	return [...summariseSteps(report), `optimize: ${describeDeviation(report)}`, ...table];
}
