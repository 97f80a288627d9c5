// The small files that users write by hand: stage values, timelines and bone maps. `decodeText` makes text of bytes.

import type { ILogger, vec3 } from '@gltf-transform/core';
import { note } from '../../extensions/diagnostics/diagnostic.js';
import { isObject, JsonField } from '../../extensions/json/json-field.js';
import { quoteAll } from '../../extensions/util/text.js';
import type { AimTarget } from '../../transforms/articulation/aim-articulation.js';
import type { ArticulationValues } from '../../transforms/articulation/catalogue.js';
import type { Timeline, TimelineKey } from '../../transforms/articulation/timeline.js';
import type { BoneMap } from '../../transforms/bones/bone-names.js';
import type { ChainMap, HumanoidMap } from '../../transforms/retarget/humanoid-map.js';
import { splitPath } from './file-names.js';
import { parseDecimal, parseJson } from './text.js';
import { parseTimelineTable } from './timeline-table.js';

/** `{"Dish.Azimuth": 30}`, or `{"Dish": {"Azimuth": 30}}`. */
function readValues(members: JsonField[]): ArticulationValues {
	return Object.fromEntries(
		members.flatMap((member) =>
			isObject(member.value)
				? member.members().map((stage) => [`${member.key}.${stage.key}`, stage.number()])
				: [[member.key, member.number()]],
		),
	);
}

export function parseValues(text: string): ArticulationValues {
	return readValues(new JsonField(parseJson(text)).members());
}

/** `X,Y,Z`, or a node's name. Undefined for several numbers that are not three. */
export function parseAimTarget(text: string): AimTarget | undefined {
	const numbers = text.split(',').map(parseDecimal);
	if (numbers.length === 1 || numbers.includes(undefined)) return text;
	return numbers.length === 3 ? (numbers as vec3) : undefined;
}

function readBoneMap(root: JsonField): BoneMap {
	return Object.fromEntries(root.members().map((bone) => [bone.key, bone.value === null ? null : bone.string()]));
}

export function parseBoneMap(text: string): BoneMap {
	return readBoneMap(new JsonField(parseJson(text)));
}

/** The map that retargeting reports, or a plain bone map. */
export function parseHumanoidMap(text: string): HumanoidMap | BoneMap {
	const root = new JsonField(parseJson(text));
	const nodeOf = (field: JsonField) =>
		field.value === null ? null : typeof field.value === 'number' ? field.integer() : field.string();
	const bonesOf = (side: JsonField) => Object.fromEntries(side.members().map((bone) => [bone.key, nodeOf(bone)]));
	const sides = ['source', 'target', 'chains'];
	if (!sides.some((side) => isObject(root.get(side).value))) return readBoneMap(root);
	const stray = root.members().find(({ key }) => !sides.includes(String(key)));
	if (stray) throw stray.error('UNKNOWN_NAME', 'a map holds "source", "target" and "chains", and nothing else.');
	const chains = root
		.get('chains')
		.members()
		.map((chain) => [chain.key, readChain(chain)]);
	return {
		source: bonesOf(root.get('source')),
		target: bonesOf(root.get('target')),
		...(root.get('chains').value !== undefined && { chains: Object.fromEntries(chains) }),
	};
}

function readChain(chain: JsonField): ChainMap[string] {
	if (chain.value === null) return null;
	const stray = chain.members().find(({ key }) => key !== 'source' && key !== 'target');
	if (stray) throw stray.error('UNKNOWN_NAME', 'a chain holds "source" and "target", and nothing else.');
	const [source, target] = ['source', 'target'].map((side) => {
		const nodes = chain.get(side).items();
		if (nodes.length === 0) throw chain.get(side).expected('a list of one bone or more');
		return nodes.map((node) => (typeof node.value === 'number' ? node.integer() : node.string()));
	});
	return { source, target };
}

/** Values may stand under `values`, or beside `time`. */
function readKey(key: JsonField): TimelineKey {
	const time = key.get('time').number();
	if (time < 0) throw key.get('time').expected('a time from 0 up');
	const target = (field: JsonField): AimTarget =>
		typeof field.value === 'string' ? field.value : (field.numbers(3) as vec3);
	const beside = key.members().filter((member) => !['time', 'values', 'aim'].includes(String(member.key)));
	const aim = Object.fromEntries(
		key
			.get('aim')
			.members()
			.map((field) => [field.key, target(field)]),
	);
	return { time, values: readValues([...beside, ...key.get('values').members()]), aim };
}

/** JSON where the file's name ends in `.json`, and else a table. The clip takes the file's name, unless the text has one. */
export async function parseTimeline(text: string, path: string, logger: ILogger): Promise<Timeline> {
	const { stem, ending } = splitPath(path);
	if (ending.toLowerCase() !== '.json') {
		const { default: papa } = await import('papaparse');
		const { keys, remarks } = parseTimelineTable(papa, text);
		const message = `columns of text that name no stage are ignored as comments: ${quoteAll(remarks)}.`;
		if (remarks.length > 0) note(logger, 'TIMELINE_REMARKS_SKIPPED', message, { file: path });
		return { name: stem, keys };
	}
	const root = new JsonField(parseJson(text, ['', 'keys']));
	const keys = Array.isArray(root.value) ? root : root.get('keys');
	if (!keys.exists) throw keys.expected('a list such as [{"time": 0, "values": {"Dish.Azimuth": 0}}]');
	const name = root.at('name');
	return { name: name.exists && name.value !== null ? name.string() : stem, keys: keys.items().map(readKey) };
}
