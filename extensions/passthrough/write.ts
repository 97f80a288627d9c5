import type {
	AnimationChannel,
	Document,
	ExtensibleProperty,
	Node,
	Property,
	WriterContext,
} from '@gltf-transform/core';
import type { DiagnosticCode } from '../diagnostics/codes.js';
import { warn } from '../diagnostics/diagnostic.js';
import { isObject, JsonField, type JsonObject, type JsonPath, toPointer } from '../json/json-field.js';
import { quote } from '../util/text.js';
import { graphConflict } from './behaviour.js';
import { ANIMATION_POINTER } from './index-table.js';
import { pairOwners, placesOfWriter } from './owners.js';
import { isMet } from './pointers.js';
import {
	type LinkPlace,
	listPassthrough,
	type PassthroughLink,
	type PassthroughValue,
	passthroughValuesOf,
} from './properties.js';
import { removeReferences } from './removed-targets.js';
import { seedTextureEntries, type WrittenEntry } from './texture-entries.js';

/** The order of `extensionsUsed` as it is written, in which the blocks are read again: a second run then keeps it. */
function byExtension(first: PassthroughValue, second: PassthroughValue): number {
	const [a, b] = [first, second].map((value) => value.getContent().extension ?? '');
	return Number(a > b) - Number(a < b);
}

/** Puts passthrough values back into the JSON that the stock writer makes. */
export class PassthroughWriter {
	private readonly entries: WrittenEntry[];
	private readonly textureIndices = new Map<PassthroughLink, number>();
	/** By their text, so that each is said once. */
	private readonly warnings = new Map<string, DiagnosticCode>();
	private readonly used: Set<string>;
	/** The links whose needs are checked once all is written. */
	private readonly needy: PassthroughLink[] = [];
	private places = new Map<Property, JsonPath>();

	/** To be made once the images are written, and before any material is. */
	constructor(
		private readonly document: Document,
		private readonly context: WriterContext,
	) {
		this.used = new Set(
			document
				.getRoot()
				.listExtensionsUsed()
				.map(({ extensionName }) => extensionName),
		);
		this.entries = seedTextureEntries(document, context);
		for (const link of listPassthrough(document).flatMap(([, value]) => value.listLinks())) {
			const texture = link.getTexture();
			if (texture) this.textureIndices.set(link, context.createTextureInfoDef(texture, link.getTextureInfo()).index);
		}
	}

	/** To be called once every extension has written. */
	finish(): void {
		const { document, context } = this;
		this.places = placesOfWriter(document, context);
		for (const { value, definition } of this.entries) this.finishEntry(value, definition);
		const owners = [...pairOwners(document, context.jsonDoc.json, this.places), ...context.textureInfoDefMap];
		for (const [owner, definition] of owners) {
			for (const value of passthroughValuesOf(owner).toSorted(byExtension))
				this.restore(owner, new JsonField(definition), value);
		}
		for (const link of this.needy) this.checkNeeds(link);
		for (const [text, code] of this.warnings) warn(context.logger, code, text);
	}

	private finishEntry(value: PassthroughValue, definition: { extensions?: JsonObject; source?: number }): void {
		const saved = value.getContent().value as JsonObject;
		const names = Object.keys(definition.extensions ?? {});
		this.renumber(value, new JsonField(definition));
		// A texture whose only image is in a foreign extension was given that image as its source, to be read.
		if (saved.source === undefined && names.some((name) => this.used.has(name))) delete definition.source;
		for (const name of names) if (!this.used.has(name)) delete definition.extensions?.[name];
		if (Object.keys(definition.extensions ?? {}).length === 0) delete definition.extensions;
	}

	private restore(owner: ExtensibleProperty, definition: JsonField, passthrough: PassthroughValue): void {
		const { path, value, extension, entry } = passthrough.getContent();
		if (entry || (extension && !this.used.has(extension))) return;
		const holder = definition.at(...path.slice(0, extension ? -2 : -1));
		if (!isObject(holder.value)) {
			if (extension)
				this.warnings.set(
					`${quote(extension)} is dropped from ${quote(toPointer(holder.path))}, which was removed.`,
					'EXTENSION_BLOCK_DROPPED',
				);
			return;
		}
		if (extension) holder.value.extensions ??= {};
		const place = definition.at(...path);
		if (!extension && place.exists) {
			// The stock writer puts the names of morph targets there, which would hide extras of another type.
			if (isObject(value) || path.length > 1 || Object.keys(owner.getExtras()).length > 0) return;
		}
		place.replace(structuredClone(value));
		this.renumber(passthrough, definition.at(...path));
		if (extension === ANIMATION_POINTER)
			this.restorePointer(owner as AnimationChannel, holder.value, definition.at(...path));
	}

	private restorePointer(channel: AnimationChannel, target: JsonObject, block: JsonField): void {
		if (target.node === undefined || target.path === 'pointer') return;
		block.at('pointer').replace(`/nodes/${target.node}/${channel.getTargetPath()}`);
		target.path = 'pointer';
		delete target.node;
	}

	private renumber(passthrough: PassthroughValue, copy: JsonField): void {
		const { extension } = passthrough.getContent();
		const label = quote(extension ?? 'a texture');
		const removed: JsonField[] = [];
		const byMaterial = new Map<number, unknown>();
		for (const link of passthrough.listLinks()) {
			const { path, around, parallel, guessed, inGraph, pinned, needs } = link.getPlace();
			const [field, target] = [copy.at(...path), link.getTarget()];
			const index = this.indexOf(link);
			if (inGraph) checkGraphIndex(link.getPlace(), index);
			if (needs?.length && index !== undefined) this.needy.push(link);
			if (pinned) continue;
			if (parallel) {
				if (index !== undefined) byMaterial.set(Number(index), field.value);
			} else if (index === undefined) {
				this.warnings.set(
					`${label} refers to something that was removed, at ${quote(toPointer(path))}.`,
					'EXTENSION_TARGET_REMOVED',
				);
				if (extension && !guessed) removed.push(field);
				else field.replace(typeof field.key === 'number' ? -1 : undefined);
			} else {
				if (guessed && index !== field.value) {
					this.warnings.set(
						`The unknown extension ${label} seems to hold indices that changed. They are renumbered, guessing what they refer to from their names. Check the result.`,
						'UNKNOWN_EXTENSION_RENUMBERED',
					);
				}
				field.replace(around ? around.join(String(index)) : index);
				const texCoord = link.getTextureInfo().getTexCoord();
				const savedTexCoord = copy.at(...path.slice(0, -1), 'texCoord');
				if (!target && field.key === 'index' && (savedTexCoord.exists || texCoord)) savedTexCoord.replace(texCoord);
			}
		}
		if (extension) removeReferences(extension, copy, removed);
		if (passthrough.listLinks().some((link) => link.getPlace().parallel))
			copy.at('materialProperties').replace(this.listVrmMaterials(byMaterial));
	}

	/** Undefined where the target is gone, or is a node that lost the mesh which it was named for. */
	private indexOf(link: PassthroughLink): string | number | undefined {
		const [target, { follows, members }] = [link.getTarget(), link.getPlace()];
		if (!target) return this.textureIndices.get(link);
		return follows === 'mesh' && !members && !(target as Node).getMesh() ? undefined : this.places.get(target)?.at(-1);
	}

	private checkNeeds(link: PassthroughLink): void {
		const { needs = [], label, inGraph } = link.getPlace();
		const json = new JsonField(this.context.jsonDoc.json);
		const target = json.at(...(this.places.get(link.getTarget() as Property) ?? []));
		const unmet = needs.find((need) => !isMet(json, target, need));
		if (!unmet) return;
		const what = `${quote(toPointer(unmet.path))} of ${label}`;
		if (inGraph) throw graphConflict(`uses ${what}, which a step moved or removed. Leave that step out.`);
		this.warnings.set(`A clip animates ${what}, which was removed.`, 'EXTENSION_TARGET_REMOVED');
	}

	/** VRM 0 wants one entry for each material, in their order. */
	private listVrmMaterials(byMaterial: Map<number, unknown>): unknown[] {
		const empty = { floatProperties: {}, vectorProperties: {}, textureProperties: {}, keywordMap: {}, tagMap: {} };
		return (this.context.jsonDoc.json.materials ?? []).map(
			({ name }, index) => byMaterial.get(index) ?? { name, shader: 'VRM_USE_GLTFSHADER', renderQueue: 2000, ...empty },
		);
	}
}

/** A graph with a stale index acts on the wrong thing, so the file is not written. */
function checkGraphIndex({ label, pinned }: LinkPlace, index: string | number | undefined): void {
	if (pinned && index !== pinned.index) {
		const change = index === undefined ? 'removed' : `renumbered to ${index}`;
		const cause = `computes indices into ${quote(pinned.list)} at run time, and a step ${change} what was ${label}`;
		throw graphConflict(`${cause}. Leave that step out.`);
	}
	if (index === undefined) throw graphConflict(`uses ${label}, which a step removed. Leave that step out.`);
}
