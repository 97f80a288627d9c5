// Takes the pictures of the guides and of the viewer: `npm run pictures`, or `npm run pictures -- NAME...` for some.
// It follows each guide in a temporary folder, and draws the results in Chromium. `cesium` needs
// `npm install --no-save cesium` first.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { main } from '../dist/src/cli/main.js';
import { launchChromium } from '../test/support/chromium.js';
import { followGuide } from '../test/support/guides.js';
import { inCesium, inStudio, inViewer } from './pictures/cameras.mjs';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const DRESSED = ['Jeans.glb', 'Boots.glb', 'Coat.glb', 'Hat.glb'];

const listFixtures = (...names) => names.map((name) => `fixtures/${name}.glb`);

/** By its path in docs/, how each picture is taken. One in guides/ is taken where that guide has been followed. */
const PICTURES = {
	'guides/mixamo': inStudio([
		{ caption: 'Idle', model: 'hero.glb', clip: 'Idle', time: 0.5 },
		{ caption: 'Walking', model: 'hero.glb', clip: 'Walking', time: 0.25, degrees: 50 },
		{ caption: 'Waving', model: 'hero.glb', clip: 'Waving', time: 0.2 },
	]),
	'guides/wardrobe': inStudio([
		{ caption: 'skeleton.glb', model: 'skeleton.glb', clip: 'Idle' },
		{ caption: '+ Jeans, Boots', model: 'skeleton.glb', clip: 'Idle', wear: DRESSED.slice(0, 2) },
		{ caption: '+ Coat, Hat', model: 'skeleton.glb', clip: 'Walk', time: 0.25, wear: DRESSED },
		{ caption: 'Belly = 1', model: 'skeleton.glb', clip: 'Idle', wear: DRESSED, morphs: { Belly: 1 }, degrees: 55 },
	]),
	'guides/clip-library': inStudio(
		[
			...[0, 0.3, 0.9].map((time) => ({ caption: `Walk, ${time} s`, clip: 'Walk', time, degrees: 70 })),
			...['Waving', 'WavingRight'].map((clip) => ({ caption: clip, clip, time: 0.2, degrees: 0 })),
		].map((figure) => ({ ...figure, model: '../art/hero.glb', clips: 'clips.glb' })),
	),
	'guides/cesium': inCesium(),
	'guides/pipeline': inViewer(['--compare', 'build/full.glb', 'build/low.glb']),
	viewer: inViewer(listFixtures('mannequin', 'coat', 'hat', 'ponytail'), async (page) => {
		await page.getByRole('button', { name: 'Skeleton', exact: true }).click();
		await page.getByRole('slider', { name: 'Belly' }).fill('0.3');
		await page.getByRole('slider', { name: 'Time' }).fill('0.27');
	}),
	'viewer-retarget': inViewer(listFixtures('catalog/clips/dance', 'mannequin', 'coat', 'ponytail'), async (page) => {
		await page.getByRole('tab', { name: 'Retarget' }).click();
		await page.getByRole('button', { name: /LeftUpperArm/ }).click();
		await page.getByRole('slider', { name: 'Time' }).fill('0.3');
		await page.getByLabel('Source', { exact: true }).scrollIntoViewIfNeeded();
		await page.locator('#picture').press('+');
	}),
	'viewer-poke': inViewer(listFixtures('mannequin', 'coat'), async (page) => {
		await page.goto(`${page.url().split('#')[0]}#hide=none&limit=1&panel=Fit&orbit=1.25,1.6,1.45,0,1.25,0,35`);
		await page.getByRole('button', { name: /^Worst instant/ }).click();
	}),
	'viewer-optimize': inViewer(listFixtures('mannequin', 'coat', 'hat', 'ponytail'), async (page) => {
		await page.goto(
			`${page.url().split('#')[0]}#panel=Optimize&optimize=atlas=true&optimize=triangles=1200&wireframe=true`,
		);
		await page.getByRole('table').waitFor();
		await page.getByText('Options of optimize').click();
		await page.getByRole('slider', { name: 'Time' }).fill('0.1');
		for (const key of '++') await page.locator('#picture').press(key);
	}),
};

async function takePicture(browser, name) {
	const folder = mkdtempSync(join(tmpdir(), 'gltf-rig-pictures-'));
	const page = await browser.newPage({ viewport: { width: 1040, height: 620 }, reducedMotion: 'reduce' });
	page.on('pageerror', (error) => console.error(`${name}: ${error.stack}`));
	try {
		mkdirSync(join(folder, 'node_modules'));
		symlinkSync(ROOT, join(folder, 'node_modules/gltf-rig'), 'junction');
		symlinkSync(join(ROOT, 'fixtures'), join(folder, 'fixtures'), 'junction');
		if (name.startsWith('guides/'))
			await followGuide(readFileSync(join(ROOT, 'docs', `${name}.md`), 'utf8'), folder, main);
		const png = await PICTURES[name](page, folder);
		const { size } = await sharp(png)
			.png({ palette: true, effort: 10 })
			.toFile(join(ROOT, 'docs', `${name}.png`));
		console.log(`Wrote docs/${name}.png (${Math.round(size / 1000)} kB).`);
	} finally {
		await page.close();
		rmSync(folder, { recursive: true });
	}
}

const wanted = process.argv.slice(2);
const names = Object.keys(PICTURES).filter((name) => wanted.length === 0 || wanted.includes(name.split('/').at(-1)));
if (names.length < wanted.length) throw new Error(`The pictures are: ${Object.keys(PICTURES).join(', ')}.`);
const browser = await launchChromium();
try {
	for (const name of names) await takePicture(browser, name);
} finally {
	await browser.close();
}
