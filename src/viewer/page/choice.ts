import type { vec3 } from '@gltf-transform/core';
import type { HideMode } from '../../../transforms/avatar/hide-body.js';

/** The first of each list is the default. */
export const HIDE_MODES: [HideMode, string][] = [
	['texture', 'Mask in the texture'],
	['triangles', 'Remove the triangles'],
	['none', 'Leave showing'],
];
export const LIMITS = [undefined, 8, 4, 3, 2, 1];

/** What the user has chosen for one model. It goes by names and ids, so that it outlasts a reload. */
export class Choice {
	readonly switched: Record<number, boolean> = {};
	hide: HideMode = 'texture';
	limit?: number;
	readonly morphs = new Map<string, number>();
	/** By `Articulation.Stage`. */
	readonly values = new Map<string, number>();
	/** The articulations that follow the target. */
	readonly aimed = new Set<string>();
	target?: vec3;
}
