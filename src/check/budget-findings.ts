// Holds a model against the most that it may cost to draw and to download.
import type { Document } from '@gltf-transform/core';
import { aNumber } from '../../transforms/base/options.js';
import { measureRenderCost, type RenderCost } from '../../transforms/optimize/render-cost.js';
import { countBytes } from '../io/file-bytes.js';
import { type Finding, finding } from './findings.js';

/** The figures of the table that `optimize` prints. */
export interface ModelCost extends RenderCost {
	/** The size of the model's file, with its external buffers and images. */
	bytes: number;
	/** The size of those files after gzip. */
	gzippedBytes: number;
}

const UNITS: Record<keyof ModelCost, string> = {
	drawCalls: 'draw calls',
	triangles: 'triangles',
	joints: 'joints',
	textureMemory: 'bytes of texture memory',
	bytes: 'bytes',
	gzippedBytes: 'bytes when gzipped',
};

export const BUDGET_NAMES = Object.keys(UNITS) as (keyof ModelCost)[];
export const BUDGET_OPTIONS = Object.fromEntries(BUDGET_NAMES.map((name) => [name, aNumber({ least: 0 })]));

export function measureCost(document: Document, files: readonly Uint8Array[]): ModelCost {
	const { raw, gzipped } = countBytes(files);
	return { ...measureRenderCost(document), bytes: raw, gzippedBytes: gzipped };
}

export function checkBudget(cost: ModelCost, budget: Partial<ModelCost>): Finding[] {
	return BUDGET_NAMES.filter((name) => cost[name] > (budget[name] ?? Infinity)).map((name) => {
		const [found, most] = [cost[name], budget[name] ?? 0].map((number) => number.toLocaleString('en'));
		return finding('OVER_BUDGET', 'error', '', [], `The model has ${found} ${UNITS[name]}, and its budget is ${most}.`);
	});
}
