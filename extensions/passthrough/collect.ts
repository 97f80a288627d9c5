import type { GLTF } from '@gltf-transform/core';
import { option, phrase } from '../diagnostics/phrase.js';
import type { Notify } from '../diagnostics/warnings.js';
import { isObject, JsonField } from '../json/json-field.js';
import { quote } from '../util/text.js';
import { guessIndices, isDescribed } from './index-table.js';

/** What to do with an extension that gltf-rig does not know. */
export type UnknownPolicy = 'keep' | 'drop' | 'fail';

/** JSON that glTF-Transform would lose: an extension's block, or extras. */
export interface PassthroughField {
	field: JsonField;
	extension?: string;
}

export interface Survey {
	/** The blocks of every extension in use, by its name. Blocks inside a foreign one are not listed. */
	blocks: Map<string, JsonField[]>;
	extras: JsonField[];
	/** Members of an `extensions` object that are no extension, such as comments. */
	strays: JsonField[];
}

/** Finds every extension block and all extras, wherever they stand. */
export function survey(json: GLTF.IGLTF, hasClass: (name: string) => boolean): Survey {
	const found: Survey = { blocks: new Map(), extras: [], strays: [] };
	const queue = [new JsonField(json)];
	for (const field of queue) {
		for (const child of field.children()) {
			if (child.key === 'extras') found.extras.push(child);
			else if (child.key === 'extensions' && isObject(child.value)) surveyBlocks(child);
			else if (typeof child.value === 'object') queue.push(child);
		}
	}
	return found;

	function surveyBlocks(extensions: JsonField): void {
		for (const block of extensions.members()) {
			const name = String(block.key);
			const isTextureLabel = name === 'gl_avatar' && block.path[0] === 'textures';
			if (name.startsWith('//') || isTextureLabel) {
				found.strays.push(block);
				continue;
			}
			if (!found.blocks.has(name)) found.blocks.set(name, []);
			found.blocks.get(name)?.push(block);
			if (hasClass(name)) queue.push(block);
		}
	}
}

const asOption = (policy: UnknownPolicy) => option('unknown', policy);

/** Whether an unknown extension is kept. Warns either way, and throws where the policy refuses it. */
export function admitUnknown(
	name: string,
	blocks: JsonField[],
	policy: UnknownPolicy | undefined,
	warn: Notify,
): boolean {
	if (isDescribed(name)) return true;
	const label = `the unknown extension ${quote(name)}`;
	const place = blocks[0] ?? new JsonField(undefined).at('extensionsUsed');
	if (policy === 'fail') {
		throw place.error(
			'UNKNOWN_EXTENSION',
			phrase`${label} is refused by ${asOption('fail')}. Pass ${asOption('keep')} or drop.`,
		);
	}
	if (policy === 'drop') {
		warn('UNKNOWN_EXTENSION_DROPPED', place.pointer, `${label} is dropped.`);
		return false;
	}
	const [unstable] = blocks.flatMap((block) =>
		block.path[0] === 'bufferViews' ? block : guessIndices(block).unstable,
	);
	const risk = `${label} seems to refer to accessors, buffer views or skins, whose indices change`;
	if (unstable && !policy) {
		throw unstable.error(
			'UNKNOWN_EXTENSION',
			phrase`${risk}. Pass ${asOption('drop')} to leave it out, or ${asOption('keep')} to copy it as it is.`,
		);
	}
	if (unstable) warn('UNKNOWN_EXTENSION_UNSTABLE', unstable.pointer, `${risk}. It is copied as it is.`);
	else warn('UNKNOWN_EXTENSION_KEPT', place.pointer, `${label} is passed through unchanged.`);
	return true;
}
