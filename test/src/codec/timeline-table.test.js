import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectSameBytes } from '../../support/bytes.js';
import { fixture, run, save, scratch } from '../../support/harness.js';

async function bake(table) {
	const path = scratch();
	const result = await run(
		'bake',
		fixture('rover'),
		'--timeline',
		save(path('t.csv'), table),
		'-o',
		path('out.glb'),
		'--fail-on-warning',
	);
	return { ...result, glb: result.code === 0 ? readFileSync(path('out.glb')) : undefined };
}

const HEADER = 'time,Wheels.Drive,Dish.aim.x,Dish.aim.y,Dish.aim.z';
const tableOf = (header, first = '', second = '') => `${header}\n0,0,10,5,0${first}\n0.1,9,10,5,0.2${second}\n`;

test.each([HEADER.toUpperCase(), HEADER.toLowerCase(), 'Time (S),wheels.DRIVE,dish.Aim.X,Dish.aim.y,DISH.AIM.Z'])(
	'the header %s gives the same clip',
	async (header) => expectSameBytes((await bake(tableOf(header))).glb, (await bake(tableOf(HEADER))).glb),
);

test.each([
	['Notes', ',1,', '"Notes"'],
	['What happens (e.g. why)', ',"starts, slowly"', '"What happens (e.g. why)"'],
	['', ',starts', '"column 6"'],
])('a column of remarks headed %j is passed over with a note', async (heading, cell, named) => {
	const { glb, err } = await bake(`${tableOf(`${HEADER},${heading}`, cell)},,,,,only a remark\n`);
	expectSameBytes(glb, (await bake(tableOf(HEADER))).glb);
	expect(err).toMatch(/^note: .*ignored as comments/);
	expect(err).toContain(named);
});

test.each([
	['Mast.Rise', '0.1', 'no stage is named "Mast.Rise"'],
	['MastRaise', '0.1', 'no stage is named "MastRaise"'],
	['Tilt', '10 deg', '"10 deg" under "Tilt" is not a plain number'],
	['Mast.aym', 'Panel', '"Panel" under "Mast.aym" is not a plain number'],
	['Mast aim', 'Panel', '"Panel" under "Mast aim" is not a plain number'],
	['WHEELS.DRIVE', '5', 'gives "WHEELS.DRIVE" twice'],
])('the column %s is refused', async (heading, cell, message) => {
	expect(await bake(tableOf(`${HEADER},${heading}`, `,${cell}`))).toMatchObject({
		code: 2,
		err: expect.stringContaining(message),
	});
});
