// Makes one optimized GLB of a character and its clips: node chain.mjs FOLDER OUTPUT.glb
// The folder has character.fbx, and an FBX file for each clip in clips/.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { addClips, createIO, inPlaceClips, optimizeRig, removeClips } from 'gltf-rig';
import sharp from 'sharp';

const [folder, output] = process.argv.slice(2);

// This reader takes FBX, COLLADA and BVH as well as glTF.
const io = await createIO();
const hero = await io.read(join(folder, 'character.fbx'));
const names = (await readdir(join(folder, 'clips'))).sort();
const sources = await Promise.all(names.map((name) => io.read(join(folder, 'clips', name))));

// Transforms of glTF-Transform can stand in the same chain. Wrap those in `protect`, which keeps them from harming the rig.
await hero.transform(
	addClips({ sources }),
	removeClips({ clips: ['mixamo.com'] }),
	inPlaceClips({ clips: ['Walking'] }),
	optimizeRig({
		atlas: true,
		encoder: sharp,
		onReport({ before, after, totalDeviation }) {
			console.log(`Draw calls: ${before.drawCalls} before, ${after.drawCalls} after.`);
			console.log(`No vertex moved by more than ${totalDeviation.toExponential(1)} of the model's size.`);
		},
	}),
);
await io.write(output, hero);
