import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Vector3 } from 'three';
import { BVHLoader } from 'three/addons/loaders/BVHLoader.js';
import { describe, expect, it } from 'vitest';
import { checkRig, RigError, readBvh } from '../../../src/index.js';
import { readBvh as readOnWeb } from '../../../src/web.js';
import { near } from '../../support/armatures.js';
import { bvhOf, endSite, MOVES, TURNS, walkingBvh } from '../../support/bvh.js';
import { bytesOf, expectSameBytes } from '../../support/bytes.js';
import { fixture, jsonOf, recorder, run, runOk, save, scratch, toGlb, validatorErrors } from '../../support/harness.js';
import { Oracle } from '../../support/oracle.js';
import { SEEDED } from '../../support/rigs.js';

const arm = (channels = TURNS) => [
	'Base',
	[1, 2, 3],
	`${MOVES} ${TURNS}`,
	['rig:Upper arm', [0, 4, 0], channels, endSite(2, 0, 0)],
];
const FRAMES = [
	[1, 2, 3, 0, 0, 0, 0, 0, 0],
	[10.5, 0, 0, 90, 0, 0, 90, 0, 0],
	[0, -0.25, 0, 0, 0, 0, 0, 0, 90],
];
const ARM = bvhOf(arm(), FRAMES);

async function convert(text, options = { scale: 1 }, read = readBvh) {
	const diagnostics = [];
	const onDiagnostic = (diagnostic) => diagnostics.push(diagnostic);
	const glb = await toGlb(await read(bytesOf(text), { name: 'arm.bvh', logger: recorder(), onDiagnostic, ...options }));
	return { glb, diagnostics, codes: diagnostics.map(({ code }) => code) };
}

async function placesOf(glb, name, times) {
	const oracle = await Oracle.load(glb);
	return times.map((time) => oracle.pose({ clip: 0, time }).world(name).elements.slice(12, 15));
}

describe('motion', () => {
	it('puts the joints where they are on paper, and is valid', async () => {
		const { glb, codes } = await convert(ARM, { scale: 0.5 });
		const tips = await placesOf(glb, 'rig:Upper arm_end', [0, 0.5, 1]);
		expect(tips).toEqual([near([1.5, 3, 1.5]), near([2.25, 0, 0]), near([0, 1.875, -1])]);
		expect(jsonOf(glb).animations[0].name).toBe('arm');
		expect(jsonOf(glb).skins[0].joints).toHaveLength(3);
		expect(codes).toEqual([]);
		expect(await validatorErrors(glb)).toEqual([]);
		expectSameBytes((await convert(ARM, { scale: 0.5 }, readOnWeb)).glb, glb);
	});

	it.each(['XYZ', 'XZY', 'YXZ', 'YZX', 'ZXY', 'ZYX', 'ZXZ'])(
		'turns in the order %s as three.js does',
		async (order) => {
			const text = bvhOf(arm([...order].map((axis) => `${axis}rotation`).join(' ')), [
				[0, 0, 0, 0, 0, 0, 25, -110, 200],
			]);
			const { values } = new BVHLoader().parse(text).clip.tracks.findLast(({ name }) => name.endsWith('quaternion'));
			const [x, y, z, w] = values;
			const expected = new Vector3(2, 0, 0).applyQuaternion({ x, y, z, w }).add(new Vector3(0, 4, 0));
			expect(await placesOf((await convert(text)).glb, 'rig:Upper arm_end', [0])).toEqual([
				near(expected.toArray(), 5),
			]);
		},
	);

	it.each([
		['replace an offset', MOVES, [0, 5, 1], undefined, [0, 5, 1], []],
		['leave an axis that has no channel', 'Zposition', [7], undefined, [0, 4, 7], []],
		[
			'add to an offset where they start near zero',
			MOVES,
			[0, 0.1, 0],
			undefined,
			[1, 6.1, 3],
			['BVH_POSITIONS_ADDED'],
		],
		['replace when told to', MOVES, [0, 0.1, 0], 'replace', [0, 0.1, 0], []],
		['add when told to', MOVES, [0, 5, 1], 'add', [1, 11, 4], []],
	])('lets positions %s', async (_, channels, values, positions, expected, notes) => {
		const { glb, codes } = await convert(bvhOf(arm(channels), [[0, 0, 0, 0, 0, 0, ...values]]), {
			scale: 1,
			positions,
		});
		expect(await placesOf(glb, 'rig:Upper arm', [0])).toEqual([near(expected)]);
		expect(codes).toEqual(notes);
	});

	it('reads scales, a joint without channels, and several roots', async () => {
		const text = bvhOf(['A', [0, 0, 0], 'Yscale', ['B', [0, 1, 0], '']], [[3, 5]]);
		const { glb } = await convert(text.replace('MOTION', 'ROOT C { OFFSET 0 0 2 CHANNELS 1 Xposition }\nMOTION'));
		expect([await placesOf(glb, 'B', [0]), await placesOf(glb, 'C', [0])]).toEqual([[[0, 3, 0]], [[5, 0, 2]]]);
		expect(await validatorErrors(glb)).toEqual([]);
	});
});

describe('the unit', () => {
	it.each([1, 0.1, 0.056444, 0.0254, 0.01, 0.001])('of a person is found at %d m', async (metres) => {
		const { glb, diagnostics } = await convert(walkingBvh({ metres }), {});
		expect(await placesOf(glb, 'Hips', [1])).toEqual([near([0, 0.92, 1.2], 5)]);
		expect(diagnostics).toMatchObject([{ code: 'BVH_UNIT_ASSUMED', severity: 'note', option: 'scale' }]);
	});

	it('of another skeleton is metric', async () => {
		const { diagnostics } = await convert(bvhOf(['Tail', [0, 0, 0], TURNS, endSite(0, 0, 60)], []), {});
		expect(diagnostics[0].message).toContain('centimetres, which makes the skeleton 0.6 m long');
	});
});

describe('the up axis', () => {
	const JOINTS = ['Hips', 'LeftWrist', 'RightAnkle_end'];
	const TIMES = [0, 0.25, 1];

	/** The walk with Z up in its offsets, its frames or both. `travel` multiplies its way. */
	function turnedWalk({ offsets, frames, travel = 1 }) {
		const [head, motion] = walkingBvh({ metres: 1, lift: 0.01 }).split(/(?<=Frame Time: .*\n)/);
		const rename = (text) => text.replaceAll('Zrotation Xrotation Yrotation', 'Yrotation Xrotation Zrotation');
		const turnOffsets = (text) => text.replace(/OFFSET (\S+) (\S+) (\S+)/g, (_, x, y, z) => `OFFSET ${x} ${-z} ${y}`);
		const rows = motion.trim().split('\n');
		const turned = rows.map((row) => {
			const [x, y, z, ...angles] = row.split(' ').map(Number);
			const turns = angles.map((angle, k) => (offsets && k % 3 === 0 ? -angle : angle));
			turns[1] += 90 * (frames - offsets);
			return [...(frames ? [x, -z * travel, y] : [x, y, z * travel]), ...turns].join(' ');
		});
		return (offsets ? rename(turnOffsets(head)) : head) + turned.join('\n');
	}
	async function expectUpright(glb, travel) {
		const expected = (await convert(turnedWalk({ offsets: 0, frames: 0, travel }))).glb;
		for (const joint of JOINTS)
			expect(await placesOf(glb, joint, TIMES)).toEqual(
				(await placesOf(expected, joint, TIMES)).map((place) => near(place, 5)),
			);
		expect(jsonOf(glb).nodes).toEqual(jsonOf(expected).nodes);
	}

	it.each([
		['both', { offsets: 1, frames: 1, travel: 0 }, ['BVH_AXES_TURNED']],
		['the frames', { offsets: 0, frames: 1, travel: 3 }, ['BVH_AXES_TURNED']],
		['the offsets', { offsets: 1, frames: 0, travel: 3 }, []],
	])('is found where Z is up in %s', async (_, walk, notes) => {
		const { glb, codes } = await convert(turnedWalk(walk));
		await expectUpright(glb, walk.travel);
		expect(codes).toEqual(notes);
	});

	it.each([
		[0, 1, 'z'],
		[1, 0, 'y'],
	])('is asked for where a body on the spot may lie or stand', async (offsets, frames, up) => {
		const text = turnedWalk({ offsets, frames, travel: 0 });
		expect((await convert(text)).diagnostics).toMatchObject([{ code: 'UP_AXIS_ASSUMED', severity: 'warning' }]);
		const { glb, codes } = await convert(text, { scale: 1, up });
		await expectUpright(glb, 0);
		expect(codes).toEqual([]);
	});

	it('stays Y for a body that swims along Z', async () => {
		const text = walkingBvh({ metres: 1 }).replace(/^(\S+ \S+) (\S+) 0 0 /gm, (_, xy, z) => `${xy} ${3 * z} 0 90 `);
		const { glb, codes } = await convert(text);
		expect(await placesOf(glb, 'Head', [1])).toEqual([near([0, 0.92, 4.22], 5)]);
		expect(codes).toEqual([]);
	});

	it('is given for any other skeleton', async () => {
		const path = scratch();
		const text = bvhOf(['A', [1, 2, 3], 'Zscale Zrotation', ['B', [1, 0, 2], '']], [[3, 90]]);
		await runOk('convert', save(path('a.bvh'), text), '--scale', '1', '--up', 'z', '-o', path('a.glb'));
		expect(await placesOf(readFileSync(path('a.glb')), 'B', [0])).toEqual([near([1, 9, -3], 5)]);
	});
});

describe('untidy text', () => {
	it.each([
		['CRLF', ARM.replaceAll('\n', '\r\n')],
		['CR', ARM.replaceAll('\n', '\r')],
		['a byte order mark', `\ufeff${ARM}`],
		['UTF-16', Buffer.from(`\ufeff${ARM}`, 'utf16le')],
		['blank lines and padding', ARM.replaceAll('\n', ' \t\n\n  ')],
		['no last line break', ARM.trimEnd()],
		['an end-of-file mark', `${ARM}\x1a\0`],
		['a comment on top', `# by hand\n${ARM}`],
		[
			'other letter case',
			ARM.replace(/HIERARCHY|OFFSET|End Site|MOTION|Frame Time|Zrot/g, (word) => word.toLowerCase()),
		],
		['braces beside words', ARM.replace(/\s+\{\s+/g, '{')],
		['other spacing of labels', ARM.replace('Frames: ', 'Frames :').replace('Frame Time: 0.5', 'FrameTime:\t.5')],
		['decimal commas', ARM.replaceAll('.', ',')],
		['exponents', ARM.replaceAll('90', '+9.0e+001')],
		['wrapped frames', ARM.replaceAll(' 90 0 0 ', ' 90 0 0\n')],
		['all frames on a line', ARM.replace(/0\n(?=10|0)/g, '0 ')],
	])('with %s gives the same bytes', async (_, text) => {
		const [clean, untidy] = [await convert(ARM), await convert(text)];
		expectSameBytes(untidy.glb, clean.glb);
		expect(untidy.codes).toEqual([]);
	});

	it.each([0, 2, 4])('that states %d frames gives the three that it has, with a warning', async (count) => {
		const { glb, codes } = await convert(ARM.replace('Frames: 3', `Frames: ${count}`));
		expectSameBytes(glb, (await convert(ARM)).glb);
		expect(codes).toEqual(['BVH_FRAME_COUNT']);
	});

	it('with no motion gives a skeleton, with a warning', async () => {
		const { glb, codes } = await convert(ARM.split('MOTION')[0]);
		expect([jsonOf(glb).nodes.length, jsonOf(glb).animations, codes]).toEqual([3, undefined, ['BVH_NO_MOTION']]);
	});
});

describe('a broken file', () => {
	it.each(
		[
			['', /arm.bvh: is empty/],
			['glTF', /line 1: it is not BVH/],
			[ARM.slice(0, 60), /line 5: .*a channel such as/],
			[ARM.split('End Site')[0], /line 9: the file is cut short/],
			[ARM.slice(0, -6), /line 21: the file is cut short: its last frame has 7 of 9/],
			[ARM.replace('Frames: 3', 'Frames: 900000'), /cut short: it states 900000 frames and has 3/],
			[ARM.replace('Frames: 3', 'Frames: 99999999999'), /line 17: it has more than 1,000,000 frames/],
			[ARM.replace('10.5 ', ''), /line 20: a frame has 8 numbers on this line, and the joints have 9 channels/],
			[ARM.replace('10.5 ', '10.5 1 '), /line 20: a frame has 10 numbers/],
			[`${ARM.trimEnd()} 1\n`, /line 21: a frame has 10 numbers/],
			[ARM.replace('10.5', '-1.#IND'), /line 20: "-1.#IND" was found where a number is expected/],
			[ARM.replace('10.5', '0x10'), /line 20: "0x10"/],
			[ARM.replace('10.5', '1e39'), /line 20: "1e39"/],
			[ARM.replace('Time: 0.5', 'Time: 0'), /line 18: the Frame Time is 0/],
			[ARM.replace('Yposition', 'Xposition'), /line 5: .*"Xposition" twice/],
			[ARM.replace('CHANNELS 6', 'CHANNELS 4000000000'), /line 5: it has more than 9 channels/],
			[ARM.replace('OFFSET 2 0 0', ''), /line 13: "}" was found where "OFFSET" is expected/],
			[`HIERARCHY ROOT a {${'JOINT a {'.repeat(70_000)}`, /more than 65,536 joints/],
		].map(([text, message]) => [message, text]),
	)('is refused with %s', async (message, text) => {
		await expect(convert(text)).rejects.toThrow(message);
	});

	it('gives a coded error or a valid model, whatever is done to it', async () => {
		const words = ARM.split(/(?<=\s)/);
		const junk = fc.constantFrom(
			'',
			'{',
			'}',
			'\n',
			':',
			'-',
			'9e29 ',
			'0 ',
			'1e-45 ',
			'NaN ',
			'JOINT ',
			'ROOT ',
			'\0',
			'é',
		);
		const edit = fc.tuple(fc.nat(words.length - 1), fc.oneof(junk, fc.constantFrom(...words)));
		const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
			const text = edits.reduce((all, [at, word]) => all.with(at, word), words).join('');
			const { glb, error } = await convert(text, {}).catch((error) => ({ error }));
			if (glb) return void expect(await validatorErrors(glb)).toEqual([]);
			expect(error).toBeInstanceOf(RigError);
			expect(error.message).toMatch(/^arm\.bvh: line \d+: /);
		});
		await fc.assert(property, { ...SEEDED, numRuns: 200 });
	});
});

describe('commands', () => {
	it('convert takes a scale, and only for BVH', async () => {
		const path = scratch();
		const { err } = await runOk('convert', save(path('arm.BVH'), ARM), '-o', path('a.glb'));
		expect(err).toMatch(/assumed to be in metres.*--scale/);
		await runOk('convert', path('*.bvh'), '--scale', '0.5', '-o', path('out'));
		expectSameBytes(readFileSync(path('out/arm.glb')), (await convert(ARM, { scale: 0.5 })).glb);
		const other = await run('convert', fixture('hat'), '--scale', '2', '-o', path('b.glb'));
		expect(other).toMatchObject({ code: 2, err: expect.stringContaining('--scale is only for a BVH file') });
	});

	it('check lists what the import warns of', async () => {
		const { findings } = await checkRig(bytesOf(ARM.replace('Frames: 3', 'Frames: 2')));
		expect(findings).toMatchObject([{ code: 'BVH_IMPORT', cause: 'BVH_FRAME_COUNT' }]);
	});

	it.each([
		['biovision', 0],
		['poser', 0.04],
	])('retarget puts a walk with %s names on the floor, from %d m above', async (naming, lift) => {
		const path = scratch();
		const walk = save(path('stride.bvh'), walkingBvh({ naming, lift }));
		await runOk('retarget', walk, fixture('mannequin'), '--fail-on-warning', '-o', path('out.glb'));
		const oracle = await Oracle.load(readFileSync(path('out.glb')));
		const clip = oracle.clips.findIndex(({ name }) => name === 'stride');
		const heightAt = (instant) => oracle.pose(instant).world('LeftFoot').elements[13];
		for (const time of [0, 0.25, 0.6]) expect(heightAt({ clip, time })).toBeCloseTo(heightAt({}), 2);
	});
});

describe('another format', () => {
	it.each([
		['a.blend', 'BLENDER-v304', /a Blender file, and that format is not read.*COLLADA \(\.dae\).*BVH \(\.bvh\)/],
		['a.glb', '# cube\nv 0 0 1.5 \n', /a Wavefront OBJ file/],
		['a.3DS', 'MM\x01\x02', /a 3D Studio file/],
		['a.txt', ARM, /it is BVH, which is read from a file whose name ends in \.bvh/],
		['a.zip', 'PK\x03\x04', /an archive/],
		['a.xyz', 'what', /These formats are read: glTF/],
	])('in %s is named', async (name, content, message) => {
		const path = save(scratch()(name), content);
		for (const command of ['inspect', 'check'])
			expect(await run(command, path)).toMatchObject({ code: 2, err: expect.stringMatching(message) });
	});
});
