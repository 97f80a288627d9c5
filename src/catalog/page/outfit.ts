// What a visitor has chosen, and how it stands in the address.
import { groupBy } from '../../../extensions/util/collections.js';
import type { Catalog, CatalogItem, CatalogSkeleton } from '../format.js';

export interface Outfit {
	readonly skeleton: CatalogSkeleton;
	/** In the catalog's order, so that one choice always gives one file. */
	readonly items: readonly CatalogItem[];
	readonly morphs: ReadonlyMap<string, number>;
	/** The key of a clip. Without one, the page chooses. */
	readonly clip?: string;
}

export function itemsFor({ items }: Catalog, { id }: CatalogSkeleton): CatalogItem[] {
	return items.filter(({ skeleton }) => skeleton === id);
}

/** Those of `ids` that are for this skeleton. Of several in one slot, the last is worn. */
export function pickItems(catalog: Catalog, skeleton: CatalogSkeleton, ids: readonly string[]): CatalogItem[] {
	const available = itemsFor(catalog, skeleton);
	const named = ids.flatMap((wanted) => available.find(({ id }) => id === wanted) ?? []);
	const worn = new Set(new Map(named.map((item) => [item.slot ?? item, item])).values());
	return available.filter((item) => worn.has(item));
}

export function startingOutfit(catalog: Catalog, skeleton = catalog.skeletons[0]): Outfit {
	return { skeleton, items: pickItems(catalog, skeleton, skeleton.outfit), morphs: new Map() };
}

const idsOf = (items: readonly CatalogItem[]) => items.map(({ id }) => id);

export function toggleItem(catalog: Catalog, outfit: Outfit, item: CatalogItem): Outfit {
	const { skeleton, items } = outfit;
	const wanted = items.includes(item) ? items.filter((each) => each !== item) : [...items, item];
	return { ...outfit, items: pickItems(catalog, skeleton, idsOf(wanted)) };
}

/** Keeps the items that also fit the other skeleton, and adds its default items that were not available before. */
export function changeSkeleton(catalog: Catalog, outfit: Outfit, skeleton: CatalogSkeleton): Outfit {
	const available = idsOf(itemsFor(catalog, outfit.skeleton));
	const ids = [...skeleton.outfit.filter((id) => !available.includes(id)), ...idsOf(outfit.items)];
	return { ...outfit, skeleton, items: pickItems(catalog, skeleton, ids) };
}

/** A slot that the starting outfit fills is always filled, so that nobody loses their trousers. */
export function shuffle(catalog: Catalog, outfit: Outfit): Outfit {
	const { skeleton } = outfit;
	const chosen = [...groupBy(itemsFor(catalog, skeleton), (item) => item.slot ?? item).values()].flatMap((items) => {
		const isEssential = items.some(({ id }) => skeleton.outfit.includes(id));
		return isEssential || Math.random() < 0.5 ? items[Math.floor(Math.random() * items.length)] : [];
	});
	return { ...outfit, items: pickItems(catalog, skeleton, idsOf(chosen)) };
}

/** The weights of those targets that something in the outfit has. */
export function listMorphs({ skeleton, items, morphs }: Outfit): [string, number][] {
	return [...morphs].filter(([name]) => [skeleton, ...items].some((model) => model.morphs.includes(name)));
}

/** It is all after the `#`, which no host sees or needs to understand. */
export function toAddress(outfit: Outfit): string {
	const fields = new URLSearchParams({ body: outfit.skeleton.id });
	for (const { id } of outfit.items) fields.append('wear', id);
	for (const [name, weight] of listMorphs(outfit)) fields.append('shape', `${name}:${weight}`);
	if (outfit.clip !== undefined) fields.set('clip', outfit.clip);
	return `#${fields.toString().replaceAll('%2F', '/').replaceAll('%3A', ':')}`;
}

/** `missing` are the ids that the catalog no longer has. */
export function fromAddress(catalog: Catalog, address: string): { outfit: Outfit; missing: string[] } {
	const fields = new URLSearchParams(address.replace(/^#/, ''));
	const [body, ids] = [fields.get('body'), fields.getAll('wear')];
	const skeleton = catalog.skeletons.find(({ id }) => id === body) ?? catalog.skeletons[0];
	const morphs = new Map<string, number>();
	for (const field of fields.getAll('shape')) {
		const [, name, weight] = /^(.+):(\d*\.?\d+)$/s.exec(field) ?? [];
		if (name) morphs.set(name, Math.min(1, Number(weight)));
	}
	const items = pickItems(catalog, skeleton, body === null && ids.length === 0 ? skeleton.outfit : ids);
	const available = idsOf(itemsFor(catalog, skeleton));
	const missing = ids.filter((id) => !available.includes(id));
	if (body !== null && body !== skeleton.id) missing.unshift(body);
	return { outfit: { skeleton, items, morphs, clip: fields.get('clip') ?? undefined }, missing };
}
