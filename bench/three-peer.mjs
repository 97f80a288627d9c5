// three.js as a program, to be timed beside a command. It writes no file, so it does less than the command.
//
//     node bench/three-peer.mjs read FILE.bvh|FILE.fbx
//     node bench/three-peer.mjs retarget SOURCE.glb TARGET.glb
import { readFileSync } from 'node:fs';
import { Group } from 'three';

async function skinnedMeshOf(path) {
	const { loadWithThree } = await import('../test/support/oracle.js');
	const { scene, animations } = await loadWithThree(readFileSync(path));
	scene.updateMatrixWorld(true);
	return { scene, animations, mesh: scene.getObjectByProperty('isSkinnedMesh', true) };
}

const JOBS = {
	async read(path) {
		if (path.endsWith('.bvh')) {
			const { BVHLoader } = await import('three/addons/loaders/BVHLoader.js');
			new BVHLoader().parse(readFileSync(path, 'utf8'));
		} else {
			const { FBXLoader } = await import('three/addons/loaders/FBXLoader.js');
			new FBXLoader().parse(new Uint8Array(readFileSync(path)).buffer, '');
		}
	},
	/** The two rigs of the benchmark both follow Unreal's names, but for the marks between their words. */
	async retarget(sourcePath, targetPath) {
		const { retargetClip } = await import('three/addons/utils/SkeletonUtils.js');
		const [source, target] = [await skinnedMeshOf(sourcePath), await skinnedMeshOf(targetPath)];
		const plain = (name) => name.toLowerCase().replace(/[^a-z\d]/g, '');
		const theirs = new Map(source.mesh.skeleton.bones.map(({ name }) => [plain(name), name]));
		const names = Object.fromEntries(target.mesh.skeleton.bones.map(({ name }) => [name, theirs.get(plain(name))]));
		const holder = Object.assign(new Group().add(source.scene), { skeleton: source.mesh.skeleton });
		const { tracks } = retargetClip(target.mesh, holder, source.animations[0], { names, hip: 'pelvis' });
		if (tracks.length < 40) throw new Error(`Only ${tracks.length} tracks were made.`);
	},
};

const [job, ...paths] = process.argv.slice(2);
await JOBS[job](...paths);
