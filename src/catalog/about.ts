// Names and credits: from a model's own about file, from the model, or from the about.json of a folder above it.
import type { Document } from '@gltf-transform/core';
import type { Packet } from '@gltf-transform/extensions';
import * as v from 'valibot';
import { JsonField } from '../../extensions/json/json-field.js';
import { passthroughValuesOf } from '../../extensions/passthrough/properties.js';
import { aBoolean, aString, findFault, listOf, type Members } from '../../transforms/base/options.js';
import { aBoneMap } from '../../transforms/bones/bone-names.js';
import { parseJson } from '../codec/text.js';
import { readTextFile } from '../io/files.js';
import { refuseRepeatedMembers, refuseUnknownMembers } from '../wardrobe/members.js';

const aText = v.pipe(aString, v.regex(/\S/, 'a string that is not blank'));
const OF_FOLDER = { name: aText, author: aText, license: aText };
const OF_MODEL = {
	...OF_FOLDER,
	tags: listOf(aText),
	picture: aText,
	worn: aBoolean,
	attach: aText,
	boneMap: aBoneMap,
};

export type About = Partial<Members<typeof OF_MODEL>>;

export function readAbout(path: string, subject: 'folder' | 'model'): Promise<About> {
	const schemas: Record<string, v.GenericSchema> = subject === 'folder' ? OF_FOLDER : OF_MODEL;
	return readTextFile(path, (text) => {
		const root = new JsonField(parseJson(text));
		const about = root.object();
		refuseRepeatedMembers(text);
		refuseUnknownMembers(root, Object.keys(schemas));
		for (const field of root.members()) {
			const fault = findFault(schemas[field.key], field.value);
			if (fault && 'takes' in fault) throw field.at(...fault.path).expected(fault.takes);
		}
		return about;
	});
}

/** A string, a list of them, or the list or the alternative languages of an XMP packet. */
function textOf(field: JsonField): string | undefined {
	const list = [field, field.at('@list'), field.at('@set')].find(({ value }) => Array.isArray(value));
	const parts = list?.children() ?? [field, field.at('rdf:_1', '@value')];
	const texts = parts.flatMap(({ value }) => (typeof value === 'string' && value.trim()) || []);
	return texts.join(', ') || undefined;
}

/** What the model says of itself, in `asset.extras`, an XMP packet or a VRM's meta. */
export function readEmbeddedAbout(document: Document): About {
	const root = document.getRoot();
	const extras = new JsonField(root.getAsset()).at('extras');
	const xmp = new JsonField(root.getExtension<Packet>('KHR_xmp_json_ld')?.toJSONLD());
	const blocks = passthroughValuesOf(root).map((value) => value.getContent());
	const vrm = new JsonField(blocks.find(({ extension }) => extension === 'VRMC_vrm' || extension === 'VRM')?.value);
	const [title, meta] = [xmp.at('dc:title'), vrm.at('meta')];
	const first = (...fields: JsonField[]) => fields.map(textOf).find(Boolean);
	return {
		name: first(extras.at('title'), title, meta.at('name'), meta.at('title')),
		author: first(extras.at('author'), xmp.at('dc:creator'), meta.at('authors'), meta.at('author')),
		license: first(
			extras.at('license'),
			extras.at('licence'),
			xmp.at('model3d:spdxLicense'),
			xmp.at('dc:rights'),
			meta.at('licenseUrl'),
			meta.at('licenseName'),
		),
	};
}

/** "Top hat" for `top_hat`. */
export function nameFromFile(stem: string): string {
	return (
		stem
			.replace(/[-_\s]+/g, ' ')
			.trim()
			.replace(/^./u, (letter) => letter.toUpperCase()) || stem
	);
}
