import fc from 'fast-check';
import { expect, it } from 'vitest';
import { run, runOk, save, scratch, toGlb } from '../../support/harness.js';
import { CONVENTIONS, dress, errorOf, figure } from '../../support/outfits.js';
import { SEEDED } from '../../support/rigs.js';

const EXACT = 1e-5;
const bodyOf = (names, options) => figure(names, { clip: true, ...options });
const matchOf = ({ matches }, name) => matches.find(({ from }) => from === name);

it.each([
	['mixamo', 'top', 'unity', ['LeftArm', 'LeftUpperArm', 'humanoid']],
	['unreal', 'trousers', 'mixamo', ['calf_R', 'RightLeg', 'humanoid']],
	['mixamo', 'boots', 'unity', ['LeftLeg', 'LeftLowerLeg', 'humanoid']],
	['mixamo', 'glove', 'unreal', ['LeftHandThumb2', 'thumb_02_L', 'humanoid']],
	// Both have a "LeftLeg" and a "LeftShoulder", for other bones.
	['mocap', 'whole', 'mixamo', ['LeftLeg', 'LeftUpLeg', 'humanoid']],
	['tagged', 'glove', 'mixamo', ['Hand_v2_L', 'LeftHand', 'humanoid']],
	['nameless', 'top', 'mixamo', ['Bone.7', 'LeftArm', 'position']],
])('a %s %s moves with a %s body', async (names, cut, bodyNames, [from, to, by]) => {
	const [body, garment] = [bodyOf(bodyNames), figure(names, { cut })];
	const report = await dress(body, garment);
	expect(report.matches).toContainEqual({ from, to, by });
	expect(report).toMatchObject({ warnings: [], isExact: true, offset: null, moved: 0 });
	expect(report.diagnostics.map(({ code }) => code)).toEqual(['BONES_GUESSED']);
	expect(await errorOf(body, garment)).toBeLessThan(EXACT);
});

it('puts a garment of any names, cut, unit, up axis, bone axes and arm pose on the same bones of the body', async () => {
	const names = fc.constantFrom(...Object.keys(CONVENTIONS));
	const stance = { arms: fc.constantFrom(0, 0.8), axes: fc.constantFrom('world', 'limb', 2) };
	const cut = fc.constantFrom('whole', 'top', 'trousers');
	const space = { unit: fc.constantFrom(1, 100), turn: fc.constantFrom([0, 0, 0], [Math.PI / 2, 0, 0]) };
	const moves = async (bodyNames, bodyOptions, ownNames, options) => {
		const [body, garment] = [bodyOf(bodyNames, bodyOptions), figure(ownNames, options)];
		const { warnings } = await dress(body, garment);
		const allowed = bodyOptions.arms === options.arms ? [] : ['BONE_TWIST_GUESSED'];
		expect(warnings.filter((code) => !allowed.includes(code))).toEqual([]);
		expect(await errorOf(body, garment)).toBeLessThan(EXACT);
	};
	await fc.assert(fc.asyncProperty(names, fc.record(stance), names, fc.record({ ...stance, ...space, cut }), moves), {
		...SEEDED,
		numRuns: 20,
	});
});

it('finds nameless arms in another pose by the lengths of their bones, and warns of their twist', async () => {
	const [body, garment] = [bodyOf('mixamo'), figure('nameless', { cut: 'top', arms: 0.8, axes: 1 })];
	const report = await dress(body, garment);
	expect(matchOf(report, garment.nodes.get('elbowL').getName())).toMatchObject({ to: 'LeftForeArm', by: 'shape' });
	expect(report.warnings).toEqual(['BONE_TWIST_GUESSED']);
	expect(await errorOf(body, garment)).toBeLessThan(EXACT);
});

it('reads the parts behind a tag where the joints lie elsewhere', async () => {
	const moved = { shinL: [0, -0.1, 0], shinR: [0, -0.1, 0] };
	const report = await dress(bodyOf('unreal'), figure('tagged', { cut: 'trousers', moved }));
	expect(matchOf(report, 'Leg_v2_L')).toMatchObject({ to: 'calf_L', by: 'humanoid' });
});

it.each([
	[0.005, []],
	[0.06, ['JOINTS_APART']],
])("says that a wrist lies %f from the body's", async (distance, warnings) => {
	const garment = figure('mixamo', { cut: 'top', moved: { handL: [distance, 0, 0] } });
	const report = await dress(bodyOf('unity'), garment);
	expect(report).toMatchObject({ warnings, isExact: false, offset: { bone: 'LeftHand' } });
	expect(report.offset.distance).toBeCloseTo(distance, 6);
	expect(report.moved).toBeCloseTo(distance, 6);
});

it('says how far a garment is carried that keeps its shape', async () => {
	const garment = figure('mixamo', { cut: 'top' });
	garment.nodes.get('hips').setTranslation([0.3, 0.95, 0.4]);
	const report = await dress(bodyOf('unity'), garment);
	expect(report).toMatchObject({ warnings: [], isExact: true, offset: null });
	expect(report.moved).toBeCloseTo(0.5, 6);
});

it('warns of a grafted bone that lies on a bone of the body, unless the bone map says that it is its own', async () => {
	const extras = [
		['Cuff', 'armL', [0.46, 1.42, 0]],
		['CuffEnd', 'Cuff', [0.71, 1.42, 0]],
	];
	const wear = (boneMap) => dress(bodyOf('mixamo'), figure('mixamo', { cut: 'top', extras }), { boneMap });
	const { diagnostics, isExact } = await wear();
	expect(diagnostics).toMatchObject([
		{ code: 'GRAFT_ON_BODY_BONE', severity: 'warning', message: expect.stringContaining('"Cuff" on "LeftForeArm"') },
	]);
	expect(isExact).toBe(false);
	expect(await wear({ Cuff: null })).toMatchObject({ warnings: [], grafted: ['Cuff', 'CuffEnd'] });
});

it.each(['Skirt', 'Bone.9', 'Flap'])('grafts a ring of "%s" chains around the legs, with no warning', async (word) => {
	const extras = [0, 1, 2, 3, 4, 5].flatMap((chain) =>
		[0, 1, 2].map((link) => {
			const [radius, angle] = [0.14 + 0.04 * link, (chain * Math.PI) / 3];
			const place = [radius * Math.cos(angle), 0.92 - 0.25 * link, radius * Math.sin(angle)];
			return [`${word}${chain}${link}`, link === 0 ? 'hips' : `${word}${chain}${link - 1}`, place];
		}),
	);
	const report = await dress(bodyOf('unity'), figure('mixamo', { cut: /hips/, extras }));
	expect(report).toMatchObject({ diagnostics: [], grafted: extras.map(([name]) => name) });
});

/** A row of bones below the hips. */
const chainOf = (names, places) => names.map((name, link) => [name, names[link - 1] ?? 'hips', places[link]]);

it.each(['Flap#.>', 'Bone.#>'])('grafts two "%s" chains that hang beside the legs', async (pattern) => {
	const extras = ['L', 'R'].flatMap((side) =>
		chainOf(
			[0, 1, 2].map((link) => pattern.replace('#', link).replace('>', side)),
			[0.9, 0.55, 0.2].map((y, link) => [(side === 'L' ? 1 : -1) * (0.15 + 0.06 * link), y, 0]),
		),
	);
	for (const names of ['mixamo', 'shortUnreal']) {
		const report = await dress(bodyOf('mixamo'), figure(names, { cut: /hips|spine1/, extras }));
		expect(report).toMatchObject({ warnings: [], grafted: extras.map(([name]) => name) });
	}
});

it('takes numbered chains for the legs where they are the legs', async () => {
	const garment = figure('mixamo', { cut: 'trousers' });
	for (const [link, part] of ['thigh', 'shin', 'foot'].entries())
		for (const side of 'LR') garment.nodes.get(part + side).setName(`Bein${link}.${side}`);
	const body = bodyOf('unity');
	expect(await dress(body, garment)).toMatchObject({ warnings: [], grafted: [] });
	expect(await errorOf(body, garment)).toBeLessThan(EXACT);
});

it.each(['mixamo', 'unreal'])("grafts a tail on %s hips that has a leg's lengths", async (names) => {
	const bones = ['Base', 'Sway', 'Tuft'];
	const extras = chainOf(
		bones,
		[0.9, 0.52, 0.09].map((y) => [0, y, -0.1]),
	);
	const report = await dress(bodyOf('unity'), figure(names, { cut: /hips/, extras }));
	expect(report).toMatchObject({ warnings: [], grafted: bones });
});

const GERMAN = {
	hips: 'Becken',
	spine1: 'Kreuz',
	spine3: 'Rippen',
	spine5: 'Brust',
	arm: 'Oberarm',
	elbow: 'Unterarm',
};

it.each([
	['whole', 'mixamo', GERMAN],
	['glove', 'unity', GERMAN],
	[/hips|spine1/, 'mixamo', { hips: 'pelvis', spine1: 'spine1' }],
	[/hips|spine3/, 'mixamo', { hips: 'pelvis' }],
])('is not misled by names that half fit, in the cut %s on a %s body', async (cut, bodyNames, names) => {
	const [body, garment] = [bodyOf(bodyNames), figure('mixamo', { cut })];
	for (const [key, node] of garment.nodes) {
		const [, part, side] = /^(.*?)([LR]?)$/.exec(key);
		if (names[part]) node.setName(side ? `${names[part]}.${side}` : names[part]);
		else if (/thigh|shin|foot|toes/.test(part)) node.setName(`Glied_${part[1]}${part[2]}.${side}`);
	}
	expect(await dress(body, garment)).toMatchObject({ warnings: [] });
	expect(await errorOf(body, garment)).toBeLessThan(EXACT);
});

it('does not take a chest at another height for another pose', async () => {
	const moved = { spine5: [0, -0.08, 0] };
	const garment = figure('mixamo', { cut: /hips|spine|collar|arm|elbow/, axes: 2, moved });
	expect((await dress(bodyOf('unity'), garment)).warnings).toEqual(['JOINTS_APART']);
});

it("refuses a nameless chain that would lie on the body's spine only at some odd scale", async () => {
	const extras = [1.03, 1.1, 1.18, 3, 5, 9].map((y, k) => [`b${k}`, `b${k - 1}`, [0, 7 * y, 0]]);
	await expect(dress(bodyOf('unreal'), figure('nameless', { cut: /^$/, extras }))).rejects.toThrow('none of its bones');
});

it('refuses a nameless tree that forks as a humanoid does, but has not its proportions', async () => {
	const placeOf = (k) => [3 + 0.4 * k, Math.log(k + 1), Math.sin(k) * k];
	const extras = Array.from({ length: 364 }, (_, k) => [`b${k}`, `b${Math.floor((k - 1) / 3)}`, placeOf(k)]);
	await expect(dress(bodyOf('unity'), figure('nameless', { cut: /^$/, extras }))).rejects.toThrow('none of its bones');
});

it('lets the bone map overrule a guess', async () => {
	const boneMap = { Spine1: 'spine_02', LeftHand: null };
	const report = await dress(bodyOf('unreal'), figure('mixamo', { cut: 'top' }), { boneMap });
	expect(matchOf(report, 'Spine1')).toEqual({ from: 'Spine1', to: 'spine_02', by: 'map' });
	expect(report.grafted).toEqual(['LeftHand']);
});

it('ends its search among hundreds of nameless bones that are all alike, and keeps the best match so far', async () => {
	const bush = () => {
		const extras = Array.from({ length: 400 }, (_, k) => [`b${k}`, `b${(k - 1) >> 2}`, [k % 4, Math.log2(k + 1), 0]]);
		const { document, nodes } = figure('nameless', { cut: /^$/, extras });
		for (const node of nodes.values()) node.setName('');
		return { document };
	};
	expect((await dress(bush(), bush())).matches).toHaveLength(400);
});

/** A body, a top for it with a longer arm, and a garment for no body. */
async function saveFiles() {
	const path = scratch();
	const models = {
		body: bodyOf('unity'),
		top: figure('mixamo', { cut: 'top', moved: { handL: [0.06, 0, 0] } }),
		flag: figure('nameless', { cut: /^$/, extras: [['Pole', null, [3, 0, 0]]] }),
	};
	for (const [name, { document }] of Object.entries(models)) save(path(`${name}.glb`), await toGlb(document));
	return path;
}

it('tells how bones were matched and how to overrule it, and does not call a stretched build exact', async () => {
	const path = await saveFiles();
	const { out, err } = await runOk('build', path('body.glb'), path('top.glb'), '-o', path('out.glb'));
	const said = out + err;
	expect(said).toContain('"LeftArm" -> "LeftUpperArm" (by humanoid role)');
	expect(said).toContain("moved by up to 0.06 units onto the body's bones");
	expect(said).toContain('Use --bone-map to override a match');
	expect(said).not.toContain('exact');
});

it('has check say what a merge would, as no error', async () => {
	const path = await saveFiles();
	const { code, out } = await run('check', path('top.glb'), path('flag.glb'), '--skeleton', path('body.glb'), '--json');
	const warningsOf = ({ findings }) =>
		findings.filter(({ severity }) => severity === 'warning').map(({ code }) => code);
	expect(JSON.parse(out).files.map(warningsOf)).toEqual([['JOINTS_APART'], ['UNKNOWN_NAME']]);
	expect(code).toBe(0);
});
