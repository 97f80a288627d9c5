// Runs the commands of the guides as they stand there. `npm run guides:update` rewrites the output that they show.
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { main } from '../src/cli/main.js';
import { followGuide } from './support/guides.js';
import { ROOT, scratch, validatorErrors } from './support/harness.js';

const GUIDES = join(ROOT, 'docs/guides');
const listGuideFiles = (ending) => readdirSync(GUIDES).filter((name) => name.endsWith(ending));

/** An empty project, in which this tree stands for the installed package. */
function project() {
	const path = scratch();
	mkdirSync(path('node_modules'));
	symlinkSync(ROOT, path('node_modules/gltf-rig'), 'junction');
	return path;
}

it.each(listGuideFiles('.md'))('%s shows what its commands print, and they write valid models', async (name) => {
	const path = project();
	const text = readFileSync(join(GUIDES, name), 'utf8');
	await expect(await followGuide(text, path(), main)).toMatchFileSnapshot(join(GUIDES, name));

	const models = readdirSync(path('public'));
	expect(models).not.toEqual([]);
	for (const model of models) expect(await validatorErrors(path('public', model)), model).toEqual([]);
	// A CI recipe is not run, so it may only repeat commands that were.
	for (const [, step] of text.matchAll(/- run: (npx .*)/g)) expect(text).toContain(`\`\`\`sh\n${step}\n`);
});

it('has a README whose commands work in a clone', async () => {
	const path = scratch();
	for (const folder of ['fixtures', 'examples']) symlinkSync(join(ROOT, folder), path(folder), 'junction');
	await followGuide(readFileSync(join(ROOT, 'README.md'), 'utf8'), path(), main);
	expect(readdirSync(path('out')).sort()).toEqual(['avatar.glb', 'hero.glb', 'hero.min.glb']);
});

it('has a small picture for each guide', () => {
	const pictures = listGuideFiles('.png');
	expect(pictures).toEqual(listGuideFiles('.md').map((name) => name.replace('.md', '.png')));
	for (const name of pictures) expect(statSync(join(GUIDES, name)).size, name).toBeLessThan(100_000);
});

describe('following a guide', () => {
	const page = (script, shown) => `\`\`\`sh\n${script}\n\`\`\`\n\n\`\`\`text\n${shown}\n\`\`\`\n`;
	const follow = (text) => followGuide(text, project()(), main);

	it.each([
		['a word', 'Wrote a', 'Wrote b'],
		['a figure', 'moves by 3.77e-4', 'moves by 3.79e-4'],
		['a size', 'file 41.0 kB', 'file 47.0 kB'],
		['a unit', 'file 41 kB', 'file 41 MB'],
	])('notices %s that differs', async (_, shown, printed) => {
		expect(await follow(page(`echo ${printed}`, shown))).toBe(page(`echo ${printed}`, printed));
	});

	it('fails where a command ends otherwise than the page says', async () => {
		await expect(follow(page('npx gltf-rig inspect none.glb', ''))).rejects.toThrow('exits with 2, not 0');
		await expect(follow(page('true  # exits with 1', ''))).rejects.toThrow('exits with 0, not 1');
	});
});
