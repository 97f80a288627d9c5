import { expect, it } from 'vitest';
import { parseHumanoidMap, parseTimeline, parseValues } from '../../../src/codec/value-formats.js';
import { readTextFile } from '../../../src/io/files.js';
import { recorder, save, scratch } from '../../support/harness.js';

const readValuesFile = (path) => readTextFile(path, parseValues);
const readHumanoidMapFile = (path) => readTextFile(path, parseHumanoidMap);
const readTimelineFile = (path) => readTextFile(path, (text) => parseTimeline(text, path, recorder()));

const KEYS = [
	{ time: 0, values: { 'Arm.Bend': -1.5 }, aim: { Dish: [1, 2, 3] } },
	{ time: 2.5, values: {}, aim: { Dish: 'Mast' } },
];
const HEADER = 'time,Arm.Bend,Dish.aim.x,Dish.aim.y,Dish.aim.z,Dish.aim';

it.each([
	['sweep.csv', `${HEADER}\n0,-1.5,1,2,3,\n2.5,,,,,Mast\n`],
	[
		'sweep.CSV',
		`\ufeffSweep of the dish\r\n\r\n${HEADER.replace('time', 'Time (s)').replaceAll(',', ';')};\r\n0;-1,5;1;2;3;;\r\n;;;;;;\r\n2,5;;;;;"Mast";\r\n`,
	],
	['sweep.tsv', `${HEADER}\n0, -1.5 ,1,2,3\n2.5,,,,,Mast`.replaceAll(',', '\t')],
	['sweep.csv', `\`\`\`csv\n${HEADER}\n[s],deg,m,m,m,\n0,-1.5,1,2,3,\n2.5,,,,,Mast\n\`\`\``],
	['sweep.json', { name: null, keys: KEYS }],
	['sweep.json', { keys: KEYS }],
	[
		'sweep.JSON',
		[
			{ time: 0, Arm: { Bend: -1.5 }, aim: KEYS[0].aim },
			{ time: 2.5, aim: KEYS[1].aim },
		],
	],
])('reads the timeline %s', async (name, content) => {
	expect(await readTimelineFile(save(scratch()(name), content))).toEqual({ name: 'sweep', keys: KEYS });
});

it.each([
	['Arm.Bend\n1', /line 1: expected a header/],
	['time,Arm.Bend\n0,1\n1,ten', /line 3: "ten" under "Arm.Bend" is not a plain number/],
	['time,Arm.Bend\n0,"1,234"', /line 2: "1,234"/],
	['time,Arm.Bend\n0,1,5', /line 2: "5" is in a column that has no heading/],
	['time,Arm.Bend\n0,1\n#REF!,2', /line 3: "#REF!" under "time"/],
	['time;Arm.Bend\n0,5;1.080', /line 2: the point in "1.080" may group thousands/],
	['time,Arm.Bend\nms,deg\n0,1', /line 2: "ms" under "time"/],
	['time,Arm.Bend\n,1', /line 2: expected a time/],
	['time,Arm.Bend,Arm.Bend\n0,1,2', /two columns/],
	['time,Arm.Bend,TIME\n0,1,2', /two columns/],
	['time,Dish.aim.x,Dish.aim.y\n0,1,2', /needs all of x, y and z/],
])('refuses the table %j', (text, message) =>
	expect(readTimelineFile(save(scratch()('t.csv'), text))).rejects.toThrow(message),
);

it.each(['1,080.5', '1.080,5', '1\u00a0080,5', "1'080.5"])('reads the grouped number %s', async (cell) => {
	const { keys } = await readTimelineFile(save(scratch()('t.csv'), `time;Arm.Bend\n0;${cell}`));
	expect(keys[0].values).toEqual({ 'Arm.Bend': 1080.5 });
});

it('reads values flat or nested, and names the place of a wrong one', async () => {
	const path = scratch();
	expect(await readValuesFile(save(path('v.json'), { 'A.x': 1, B: { y: 2 } }))).toEqual({ 'A.x': 1, 'B.y': 2 });
	await expect(readValuesFile(save(path('v.json'), { B: { y: '2' } }))).rejects.toThrow(
		/v.json: \/B\/y: expected a number/,
	);
});

it('refuses a humanoid map with a misspelt side', () =>
	expect(readHumanoidMapFile(save(scratch()('m.json'), { sorce: {}, target: {} }))).rejects.toThrow(
		/\/sorce: a map holds/,
	));
