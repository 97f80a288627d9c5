import type {
	AnimationChannel,
	Document,
	ExtensibleProperty,
	GLTF,
	Node,
	Property,
	ReaderContext,
} from '@gltf-transform/core';
import { PropertyType } from '@gltf-transform/core';
import type { Notify } from '../diagnostics/warnings.js';
import { isObject, JsonField, type JsonPath } from '../json/json-field.js';
import { RIG_EXTENSIONS } from '../rig-extensions.js';
import { groupBy } from '../util/collections.js';
import { quote } from '../util/text.js';
import type { PassthroughField } from './collect.js';
import { findGraphIndices } from './graph-indices.js';
import {
	ANIMATION_POINTER,
	findDescribedIndices,
	guessIndices,
	INTERACTIVITY,
	type IndexField,
	type IndexKind,
	isDescribed,
	isIndex,
} from './index-table.js';
import { listsOfReader, type PropertyLists, pairOwners } from './owners.js';
import { commonPart, listNeeds, type Pointer, parsePointer } from './pointers.js';
import { keep, type LinkPlace, type PassthroughValue } from './properties.js';
import { keepTextureEntries, markTextureEntries } from './texture-entries.js';

const FOLLOWED: Partial<Record<IndexKind, string>> = { meshNodes: 'mesh', frameNodes: 'frame' };
const NODE_PATHS = ['translation', 'rotation', 'scale', 'weights'] as const;

/** Hangs what the stock reader passed over on the nearest property that it made. */
export class PassthroughReader {
	private readonly json: JsonField;
	private readonly lists: PropertyLists;

	constructor(
		private readonly document: Document,
		private readonly context: ReaderContext,
		private readonly warn: Notify,
	) {
		this.json = new JsonField(context.jsonDoc.json);
		this.lists = listsOfReader(document, context);
	}

	/** `textures` is that list as the file has it, before any reader changed it. */
	read(passthrough: PassthroughField[], textures: GLTF.ITexture[]): void {
		const owners = this.mapOwners();
		const entries = keepTextureEntries(this.document, this.context, textures);
		for (const { field, extension } of passthrough) {
			const { path } = field;
			if (path[0] === 'textures') {
				if (extension) this.link(entries[Number(path[1])], field, extension, path.slice(2));
				continue;
			}
			if (path[0] === 'samplers') continue;
			if (path[0] === 'bufferViews') {
				if (extension)
					this.warn(
						'EXTENSION_BLOCK_DROPPED',
						field.pointer,
						'is dropped, because buffer views are rebuilt on writing.',
					);
				continue;
			}
			let depth = path.length - 1;
			while (depth > 0 && !owners.has(this.json.at(...path.slice(0, depth)).value)) depth--;
			const owner = owners.get(this.json.at(...path.slice(0, depth)).value) ?? this.document.getRoot();
			const isOwn = path[0] === 'extensions' && RIG_EXTENSIONS.some(({ EXTENSION_NAME }) => EXTENSION_NAME === path[1]);
			if (!extension && (isOwn || depth === path.length - 1) && isReadByStock(field.value)) continue;
			const isOnRoot = owner === this.document.getRoot();
			const value = keep(owner, { path: path.slice(depth), value: field.value, extension, isOnRoot });
			if (extension === ANIMATION_POINTER) this.linkPointer(owner, value, field.get('pointer'));
			else if (extension === INTERACTIVITY) this.linkGraphs(value, field);
			else if (extension) this.link(value, field, extension, []);
		}
		markTextureEntries(this.context, entries);
	}

	private mapOwners(): Map<unknown, ExtensibleProperty> {
		const places = new Map<Property, JsonPath>();
		for (const [list, properties] of this.lists) {
			for (const [index, property] of properties.entries()) places.set(property, [...list.split('/'), index]);
		}
		const pairs = [...pairOwners(this.document, this.json.value, places), ...this.context.textureInfos];
		return new Map(pairs.filter(([, definition]) => definition).map(([owner, definition]) => [definition, owner]));
	}

	/** `prefix` leads from the passthrough value to the extension's block. */
	private link(value: PassthroughValue, block: JsonField, extension: string, prefix: JsonPath): void {
		const guessed = !isDescribed(extension);
		const depth = block.path.length;
		for (const index of guessed ? guessIndices(block).stable : findDescribedIndices(extension, block)) {
			const place = { path: [...prefix, ...index.field.path.slice(depth)], guessed };
			this.linkIndex(value, index, place, String(block.path[0]));
		}
		if (extension !== 'VRM') return;
		for (const { key } of block.select('materialProperties/*').slice(0, this.context.materials.length)) {
			const material = this.context.materials[Number(key)];
			if (material) value.addLink({ path: ['materialProperties', key], parallel: true }).setTarget(material);
		}
	}

	private linkIndex(value: PassthroughValue, { field, kind }: IndexField, place: LinkPlace, ownerList: string): void {
		const list = FOLLOWED[kind] ? 'nodes' : kind === 'siblings' ? ownerList : kind;
		const { length } = this.json.get(list).items();
		if (place.guessed && field.number() >= length) return;
		const index = field.index(length, list);
		if (list !== 'textures') {
			const target = this.lists.get(list)?.[index];
			const isBare = kind === 'meshNodes' && !this.json.at(list, index, 'mesh').exists;
			if (target) value.addLink({ ...place, follows: isBare ? undefined : FOLLOWED[kind] }).setTarget(target);
			return;
		}
		const source = this.context.jsonDoc.json.textures?.[index].source;
		if (source === undefined) return;
		const link = value.addLink(place).setTexture(this.context.textures[source]);
		const texCoord = field.key === 'index' ? this.json.at(...field.path.slice(0, -1), 'texCoord').value : undefined;
		this.context.setTextureInfo(link.getTextureInfo(), {
			index,
			texCoord: typeof texCoord === 'number' ? texCoord : 0,
		});
	}

	/** A pointer to a node's transform or weights becomes an ordinary channel, which every transform understands. */
	private linkPointer(owner: ExtensibleProperty, value: PassthroughValue, field: JsonField): void {
		const pointer = parsePointer(field.string());
		const targets = pointer && this.lists.get(pointer.list);
		if (!targets || !isLiteral(pointer)) return;
		const { list, item, member } = pointer;
		const target = targets[Number(item)];
		if (!target) {
			throw field.error('INDEX_OUT_OF_RANGE', `index ${item} is out of range: there are ${targets.length} ${list}.`);
		}
		const path = NODE_PATHS.find((candidate) => list === 'nodes' && member === `/${candidate}`);
		if (path && owner.propertyType === PropertyType.ANIMATION_CHANNEL) {
			(owner as AnimationChannel).setTargetNode(target as Node).setTargetPath(path);
		} else this.linkItem(value, list, Number(item), { path: ['pointer'], ...placeInText(pointer) });
	}

	/** A graph may well hold an index that names nothing, which it can test for. Such an index stays as it is. */
	private linkGraphs(value: PassthroughValue, block: JsonField): void {
		const { pointers, constants, computed } = findGraphIndices(block);
		const placeOf = (field: JsonField) => ({ path: field.path.slice(block.path.length), inGraph: true });
		for (const field of pointers) {
			const pointer = parsePointer(field.value);
			if (pointer && isLiteral(pointer))
				this.linkItem(value, pointer.list, Number(pointer.item), { ...placeOf(field), ...placeInText(pointer) });
		}
		for (const { field, list, members } of constants)
			if (isIndex(field)) this.linkItem(value, list, field.number(), { ...placeOf(field), members });
		for (const [list, uses] of groupBy(computed, (use) => use.list)) {
			const place = { ...placeOf(uses[0].field), members: [...new Set(uses.flatMap((use) => use.members))] };
			for (const index of this.lists.get(list)?.keys() ?? [])
				this.linkItem(value, list, index, { ...place, pinned: { list, index } });
		}
	}

	private linkItem(value: PassthroughValue, list: string, index: number, place: LinkPlace): void {
		const target = this.lists.get(list)?.[index];
		if (!target) return;
		const { members = [], pinned } = place;
		const needs = listNeeds(this.json, this.json.at(...list.split('/'), index), members);
		const follows = list === 'nodes' && !pinned ? commonPart(members) : undefined;
		const label = `/${list}/${index}${target.getName() ? ` (${quote(target.getName())})` : ''}`;
		value.addLink({ ...place, needs, follows, label }).setTarget(target);
	}
}

function isLiteral({ item }: Pointer): boolean {
	return /^\d+$/.test(item);
}

function placeInText({ list, member }: Pointer): Pick<LinkPlace, 'around' | 'members'> {
	return { around: [`/${list}/`, member], members: [member] };
}

/** The stock reader and writer carry extras that are an object with members, and lose or mangle the rest. */
export function isReadByStock(extras: unknown): boolean {
	return isObject(extras) && Object.keys(extras).length > 0;
}
