// What each file of a catalog is, and where it belongs, by its content and its folder.
import type { Document } from '@gltf-transform/core';
import { note } from '../../extensions/diagnostics/diagnostic.js';
import { avatarOf } from '../../extensions/gl-avatar/avatar.js';
import { exposesSkeleton } from '../../extensions/gl-avatar/read.js';
import { isContentFile } from '../../transforms/avatar/merge-plan.js';
import { measureRenderCost } from '../../transforms/optimize/render-cost.js';
import type { Entry } from './review.js';

/** Not "body", which is also a name for the slot of shirts. */
const BODIES_FOLDER = /^(bodies|skeletons?)$/i;
const BODY_FILE = /^(body|skeleton)$/i;
const CLIPS_FOLDER = /^(clips?|animations?|motions?)$/i;

export interface Roles {
	skeletons: Entry[];
	items: Entry[];
	clips: Entry[];
}

const isIn = (pattern: RegExp, { folders }: Entry) => folders.some((folder) => pattern.test(folder));
const isSkinned = (document: Document) => document.getRoot().listSkins().length > 0;

function roleOf(entry: Entry): keyof Roles {
	const { document } = entry;
	const avatar = avatarOf(document);
	if (isContentFile(document)) return 'items';
	const hasClips = document.getRoot().listAnimations().length > 0;
	if (hasClips && isIn(CLIPS_FOLDER, entry)) return 'clips';
	if ((avatar && exposesSkeleton(avatar)) || (isSkinned(document) && isIn(BODIES_FOLDER, entry))) return 'skeletons';
	return hasClips && measureRenderCost(document).triangles === 0 ? 'clips' : 'items';
}

/** Of the ordinary exports at the top: the one that is named as a body, or else has the most joints and triangles. */
function guessSkeleton(items: readonly Entry[]): Entry | undefined {
	const ranked = items
		.filter(({ folders, document }) => folders.length === 0 && isSkinned(document) && !isContentFile(document))
		.map((entry) => ({ entry, named: Number(BODY_FILE.test(entry.id)), ...measureRenderCost(entry.document) }))
		.sort((a, b) => b.named - a.named || b.joints - a.joints || b.triangles - a.triangles);
	const [best, rival] = ranked;
	if (rival && !best.named) {
		const message =
			'it is used as the body, because it is the largest rig. To choose, move each body into a folder "bodies".';
		note(best.entry.document, 'CATALOG_BODY_GUESSED', message);
	}
	return best?.entry;
}

export function assignRoles(entries: readonly Entry[]): Roles {
	const roles: Roles = { skeletons: [], items: [], clips: [] };
	for (const entry of entries) roles[roleOf(entry)].push(entry);
	const guessed = roles.skeletons.length === 0 && guessSkeleton(roles.items);
	return guessed ? { ...roles, skeletons: [guessed], items: roles.items.filter((item) => item !== guessed) } : roles;
}

/** The folder that a skeleton's own items lie below: the one that it is in, or that its `bodies` folder is in. */
function homeOf({ folders }: Entry): string[] {
	const end = folders.findIndex((folder) => BODIES_FOLDER.test(folder));
	return end < 0 ? folders : folders.slice(0, end);
}

export interface Placement {
	/** The skeletons that it may be for. */
	skeletons: Entry[];
	/** The path of its slot's folder. */
	slot: string[] | null;
}

/** An entry is for the skeletons of the nearest folder above it that has any, and failing that for all. */
export function placeEntry({ folders }: Entry, skeletons: readonly Entry[]): Placement {
	const above = skeletons.filter((each) => homeOf(each).every((folder, depth) => folder === folders[depth]));
	const depth = Math.max(0, ...above.map((each) => homeOf(each).length));
	return {
		skeletons: above.length > 0 ? above.filter((each) => homeOf(each).length === depth) : [...skeletons],
		slot: folders.length > depth ? folders.slice(0, depth + 1) : null,
	};
}
