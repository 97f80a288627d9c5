// Holds a hand-written object to the members that are known, and JSON text to one member of each name.

import { visit } from 'jsonc-parser';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { type JsonField, toPointer } from '../../extensions/json/json-field.js';
import { nearestNames, quote, quoteAll } from '../../extensions/util/text.js';

export function didYouMean(name: string, known: readonly string[]): string {
	return `Did you mean ${quote(nearestNames(name, known)[0])}?`;
}

export function refuseUnknownMembers(object: JsonField, known: readonly string[]): void {
	const stray = object.members().find(({ key }) => !known.includes(String(key)));
	if (!stray) return;
	const name = String(stray.key);
	throw stray.error(
		'UNKNOWN_NAME',
		`${quote(name)} is not known here. ${didYouMean(name, known)} Known: ${quoteAll(known)}.`,
	);
}

/** `JSON.parse` keeps the last of two members of one name, so an outfit would be lost in silence. `text` is valid. */
export function refuseRepeatedMembers(text: string): void {
	const open: Set<string>[] = [];
	visit(text, {
		onObjectBegin: () => void open.push(new Set()),
		onObjectEnd: () => void open.pop(),
		onObjectProperty(name, _offset, _length, _line, _column, pathOfObject) {
			const names = open[open.length - 1];
			if (!names.has(name)) return void names.add(name);
			const pointer = toPointer([...pathOfObject(), name]);
			throw new RigError('AMBIGUOUS_NAME', `${quote(name)} appears twice here. Rename or remove one.`, { pointer });
		},
	});
}
