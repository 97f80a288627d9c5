// The values that several parts of a descriptor have.
import type { vec3 } from '@gltf-transform/core';
import { distance } from 'fastest-levenshtein';
import type { JsonField, JsonObject } from '../../../../extensions/json/json-field.js';
import { quote } from '../../../../extensions/util/text.js';
import type { Rotation } from '../../../../transforms/math/rotation.js';
import { turn } from '../geometry/turn.js';
import { SCENE_LIMITS } from '../limits.js';
import type { Place } from './place.js';
import type { Remark } from './remarks.js';

const LONGEST = SCENE_LIMITS.longest.toLocaleString('en');

/** Where each member of the format has its effect. */
const HOMES = new Map(
	Object.entries({
		'at the top of the file': ['scene', 'macros', 'imports', 'player', 'camera'],
		'on a body in "scene"': ['mass'],
		'on a body, or on a child of a compound': ['shape', 'rotation'],
		'on a body, a child of a compound or the player': ['origin'],
		'on a shape': ['kind', 'textures'],
		'on a shape that is not a compound': ['dimension'],
		'on a compound': ['child'],
		'in an entry of "textures"': [
			'file',
			'color',
			'repeat',
			'checker_board',
			'diagonal_stripes',
			'vertical_stripes',
			'horizontal_stripes',
		],
		'on the player': ['vehicle'],
		'on the camera': ['eye', 'target', 'follow'],
	}).flatMap(([home, members]) => members.map((member) => [member, home] as const)),
);

export function readVector(field: JsonField): vec3 {
	const vector = field.numbers(3) as vec3;
	const far = vector.findIndex((part) => Math.abs(part) > SCENE_LIMITS.longest);
	if (far >= 0) throw field.at(far).expected(`a number within ${LONGEST} of 0`);
	return vector;
}

export function readRotation(field: JsonField): Rotation {
	const [x, y, z, degrees] = field.numbers(4);
	if (x === 0 && y === 0 && z === 0) {
		const reason =
			'the axis is zero. A rotation is an axis and degrees, not a quaternion: [0, 1, 0, 90] is a quarter turn about Y.';
		throw field.error('WRONG_TYPE', reason);
	}
	return turn([x, y, z], degrees);
}

export function readSize(field: JsonField, what: string, mayBeZero: boolean): number {
	const size = field.number();
	if (size < 0 || (size === 0 && !mayBeZero)) throw field.expected(`a ${what} ${mayBeZero ? 'from 0 up' : 'above 0'}`);
	if (size > SCENE_LIMITS.longest || (size > 0 && size < SCENE_LIMITS.shortest))
		throw field.expected(`a ${what} from ${SCENE_LIMITS.shortest} to ${LONGEST}`);
	return size;
}

/** One slip of the keys from a short word is another word, so only letter case counts there. */
function resembles(key: string, member: string): boolean {
	return (
		Math.abs(key.length - member.length) <= 1 && distance(key.toLowerCase(), member) <= (member.length > 4 ? 1 : 0)
	);
}

/** The members that the format does not know here. One that is misplaced or looks misspelt is remarked on. */
export function readAnnotations({ file, field }: Place, known: readonly string[], remarks: Remark[]): JsonObject {
	const others = field.members().filter(({ key }) => !known.includes(String(key)));
	for (const other of others) {
		const key = String(other.key);
		const meant = known.find((member) => !field.get(member).exists && resembles(key, member));
		const home = HOMES.get(key);
		const hint = meant === undefined ? home && `It belongs ${home}.` : `Did you mean "${meant}"?`;
		if (hint === undefined) continue;
		const say = () => `${quote(key)} is treated as an annotation, and has no effect. ${hint}`;
		remarks.push({ code: 'DESCRIPTOR_MEMBER_IGNORED', place: { file, field: other }, say });
	}
	return Object.fromEntries(others.map(({ key, value }) => [key, value]));
}

/** The annotation `name`, where it can name a node. */
export function givenName({ name }: JsonObject = {}): string | undefined {
	return typeof name === 'string' && name !== '' ? name : undefined;
}
