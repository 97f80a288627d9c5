// Reads a wardrobe's manifest, and lists its outfits. schemas/wardrobe.schema.json describes the same format.

import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { isObject, JsonField } from '../../extensions/json/json-field.js';
import { quote } from '../../extensions/util/text.js';
import { aNumber } from '../../transforms/base/options.js';
import { comparable, splitPath } from '../codec/file-names.js';
import { parseJson } from '../codec/text.js';
import { type OptionLayer, type PathOf, readOptions } from './manifest-options.js';
import { didYouMean, refuseRepeatedMembers, refuseUnknownMembers } from './members.js';

export const DEFAULT_MAX_OUTFITS = 10_000;
export const aMaxOutfits = aNumber({ least: 1, most: 250_000, whole: true });

const VERSION = 1;
const MEMBERS = ['$schema', 'version', 'skeleton', 'contents', 'options', 'outfits', 'slots'];
/** With its ending, a name then fits the 255 bytes that disks allow. */
const LONGEST_NAME_BYTES = 240;
const UNFIT_NAME = /^$|^[.\s]|[.\s]$|[\p{Cc}\p{Cf}\p{Cs}<>:"|?*/\\]|^(con|prn|aux|nul|com\d|lpt\d)($|\.)/iu;
const EMPTY_CHOICE = 'none';

/** An outfit, or a part of one. */
export interface Outfit {
	name: string;
	/** Where the manifest defines it. */
	field: JsonField;
	contents: string[];
	options: OptionLayer[];
}

export interface Manifest {
	skeleton: string;
	outfits: Outfit[];
}

/**
 * `locate` gets each path with forward slashes, and gives what stands for it in the result. Slots that make more than
 * `mostOutfits` are refused.
 */
export function parseManifest(text: string, locate: (path: string) => string, mostOutfits: number): Manifest {
	const pathOf: PathOf = (field, path = field.string()) => {
		if (path === '') throw field.expected("a file's path");
		return locate(path.replaceAll('\\', '/'));
	};
	const root = new JsonField(parseJson(text));
	refuseRepeatedMembers(text);
	return new ManifestReader(pathOf, mostOutfits).read(root);
}

/** All, where no name is given. `file` is the manifest's. */
export function selectOutfits<T extends { name: string }>(outfits: T[], names: readonly string[], file?: string): T[] {
	// Make may hand a name over in another Unicode form than the manifest's.
	const wanted = new Set(names.map((name) => name.normalize()));
	const known = outfits.map(({ name }) => name.normalize());
	const unknown = [...wanted].find((name) => !known.includes(name));
	if (unknown === undefined) return outfits.filter((_, index) => wanted.size === 0 || wanted.has(known[index]));
	throw new RigError('UNKNOWN_NAME', `has no outfit ${quote(unknown)}. ${didYouMean(unknown, known)}`, { file });
}

class ManifestReader {
	constructor(
		private readonly pathOf: PathOf,
		private readonly mostOutfits: number,
	) {}

	read(root: JsonField): Manifest {
		const version = root.get('version');
		if (typeof version.value === 'number' && version.value > VERSION)
			throw version.error('UNSUPPORTED_VERSION', `this gltf-rig reads version ${VERSION}. Install a newer one.`);
		refuseUnknownMembers(root, MEMBERS);
		if (version.value !== VERSION) throw version.expected(`the version of the format, ${VERSION}`);
		root.get('$schema').optional()?.string();
		const skeleton = this.pathOf(root.get('skeleton'));
		const common = this.readObject(root, '');
		const named = root
			.get('outfits')
			.members()
			.map((field) => this.readOutfit(field, checkName(field, String(field.key))));
		const outfits = [...named, ...this.combine(root.get('slots'))];
		if (outfits.length === 0)
			throw root.get('outfits').error('WRONG_TYPE', 'there is nothing to build. Give "outfits", "slots" or both.');
		refuseClashingNames(outfits);
		return { skeleton, outfits: outfits.map((outfit) => joinParts([common, outfit], outfit.name, outfit.field)) };
	}

	/** A path, a list of paths, null for nothing, or an object with `contents` and `options`. */
	private readOutfit(field: JsonField, name: string): Outfit {
		if (!isObject(field.value)) return { name, field, contents: this.readPaths(field), options: [] };
		refuseUnknownMembers(field, ['contents', 'options']);
		return this.readObject(field, name);
	}

	private readObject(field: JsonField, name: string): Outfit {
		const options = [readOptions(field.get('options'), this.pathOf)];
		return { name, field, contents: this.readPaths(field.get('contents')), options };
	}

	private readPaths(field: JsonField): string[] {
		if (field.value === null || !field.exists) return [];
		if (typeof field.value === 'string') return [this.pathOf(field)];
		if (!Array.isArray(field.value)) throw field.expected("a file's path, or a list of paths");
		return field.items().map((item) => this.pathOf(item));
	}

	/** An object names its choices. In a list, each is named after its file. */
	private readChoices(slot: JsonField): Outfit[] {
		if (isObject(slot.value))
			return slot.members().map((field) => this.readOutfit(field, checkName(field, String(field.key))));
		if (!Array.isArray(slot.value)) throw slot.expected('a list of files, or an object of named choices');
		return slot.items().map((field) => {
			const name = field.value === null ? EMPTY_CHOICE : splitPath(field.string()).stem;
			return this.readOutfit(field, checkName(field, name));
		});
	}

	/** The last slot changes fastest. One without choices is left out. */
	private combine(slots: JsonField): Outfit[] {
		const lists = slots
			.members()
			.map((slot) => this.readChoices(slot))
			.filter((choices) => choices.length > 0);
		if (lists.length === 0) return [];
		lists.forEach(refuseClashingNames);
		const count = lists.reduce((product, { length }) => product * length, 1);
		if (count > this.mostOutfits) {
			const [found, most] = [count, this.mostOutfits].map((number) => number.toLocaleString('en'));
			const sizes = lists.map(({ length }) => length).join(' × ');
			const reason = phrase`${sizes} choices make ${found} outfits, and the limit is ${most}. If that is meant, raise ${option('maxOutfits')}.`;
			throw slots.error('LIMIT_EXCEEDED', reason);
		}
		return lists
			.reduce<Outfit[][]>((starts, choices) => starts.flatMap((start) => choices.map((each) => [...start, each])), [[]])
			.map((parts) => joinParts(parts, checkName(slots, parts.map(({ name }) => name).join('-')), slots));
	}
}

function joinParts(parts: readonly Outfit[], name: string, field: JsonField): Outfit {
	return {
		name,
		field,
		contents: parts.flatMap((part) => part.contents),
		options: parts.flatMap((part) => part.options),
	};
}

function checkName(field: JsonField, name: string): string {
	if (new TextEncoder().encode(name).length > LONGEST_NAME_BYTES)
		throw field.error('LIMIT_EXCEEDED', `the name ${quote(name)} is too long for a file. Shorten it.`);
	if (!UNFIT_NAME.test(name)) return name;
	const rule = 'It must not contain / \\ < > : " | ? *, start or end with a dot or a space, or be a device name.';
	throw field.error('WRONG_TYPE', `${quote(name)} cannot be the name of a file on every system. ${rule}`);
}

function refuseClashingNames(outfits: readonly Outfit[]): void {
	const seen = new Map<string, Outfit>();
	for (const outfit of outfits) {
		const rival = seen.get(comparable(outfit.name));
		seen.set(comparable(outfit.name), outfit);
		if (!rival) continue;
		const other = rival.field === outfit.field ? 'another combination' : rival.field.pointer;
		const reason = `${quote(outfit.name)} would be written to the same file as ${other}. Give one another name.`;
		throw outfit.field.error('AMBIGUOUS_NAME', reason);
	}
}
