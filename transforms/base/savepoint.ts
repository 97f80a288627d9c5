// Puts a document back as it was, in place, so that every node and accessor that a caller holds is good again.
//
// A copy cannot do that, since nothing brings back a property that was disposed. So this notes the members of each
// object that the document reaches, and later writes back those that differ. It knows nothing of their meaning, and
// counts only on a document's state being in plain fields, lists, sets and maps. Typed arrays are not copied: a
// transform replaces an accessor's array, and never changes it.
import type { Document } from '@gltf-transform/core';
import { type Diagnostic, DiagnosticLogger, logDiagnostic } from '../../extensions/diagnostics/diagnostic.js';

type Fields = Record<PropertyKey, unknown>;

/** A map's keys and values take turns, as do an object's. */
function listMembers(object: object): unknown[] {
	if (Array.isArray(object) || object instanceof Set) return [...object];
	const members: unknown[] = [];
	if (object instanceof Map) for (const [key, value] of object) members.push(key, value);
	else for (const key of Reflect.ownKeys(object)) members.push(key, (object as Fields)[key]);
	return members;
}

function setMembers(object: object, members: readonly unknown[]): void {
	if (Array.isArray(object)) {
		object.length = 0;
		for (const member of members) object.push(member);
	} else if (object instanceof Set) {
		object.clear();
		for (const member of members) object.add(member);
	} else if (object instanceof Map) {
		object.clear();
		for (let at = 0; at < members.length; at += 2) object.set(members[at], members[at + 1]);
	} else {
		// The order of an object's keys reaches the file, so where it has changed, all are made anew.
		const keys = Reflect.ownKeys(object);
		const hasSameKeys = 2 * keys.length === members.length && keys.every((key, index) => key === members[2 * index]);
		if (!hasSameKeys) for (const key of keys) Reflect.deleteProperty(object, key);
		for (let at = 0; at < members.length; at += 2) {
			const field = { value: members[at + 1], writable: true, enumerable: true, configurable: true };
			if (hasSameKeys) Reflect.set(object, members[at] as PropertyKey, field.value);
			else Reflect.defineProperty(object, members[at] as PropertyKey, field);
		}
	}
}

/**
 * For several steps, of which a later one can refuse a document that an earlier one has changed. Their warnings are held
 * back until the end, since those of work that is undone would mislead.
 */
export async function undoingOnFailure<Result>(document: Document, work: () => Promise<Result>): Promise<Result> {
	const [logger, rollBack] = [document.getLogger(), createSavepoint(document)];
	const held: Diagnostic[] = [];
	document.setLogger(new DiagnosticLogger((diagnostic) => held.push(diagnostic)));
	const result = await work().catch((error) => {
		rollBack();
		throw error;
	});
	document.setLogger(logger);
	for (const diagnostic of held) logDiagnostic(logger, diagnostic);
	return result;
}

/** Returns what undoes every change to the document from now on. The logger is the caller's, and is left alone. */
export function createSavepoint(document: Document): () => void {
	const logger = document.getLogger();
	const saved = new Map<object, unknown[]>([[document, listMembers(document)]]);
	for (const members of saved.values()) {
		for (const member of members) {
			if (typeof member !== 'object' || member === null || member === logger || ArrayBuffer.isView(member)) continue;
			if (!saved.has(member)) saved.set(member, listMembers(member));
		}
	}
	return () => {
		for (const [object, members] of saved) {
			const now = listMembers(object);
			if (now.length !== members.length || now.some((member, at) => !Object.is(member, members[at])))
				setMembers(object, members);
		}
	};
}
