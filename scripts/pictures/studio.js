// Runs in Chromium: draws a row of posed figures, each with a caption.
import { LiveAvatar } from 'gltf-rig/three';
import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const [WIDTH, HEIGHT] = [250, 380];
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setPath('/public/');

const renderer = new THREE.WebGLRenderer({ alpha: true, antialias: true });
renderer.setSize(WIDTH * 2, HEIGHT * 2);
renderer.shadowMap.enabled = true;

const sun = new THREE.DirectionalLight('white', 2);
sun.position.set(0.3, 6, 1.8);
sun.castShadow = true;
sun.shadow.mapSize.setScalar(2048);
const fill = new THREE.DirectionalLight('white', 1.2);
fill.position.set(-1, 1, 3);
const floor = new THREE.Mesh(
	new THREE.PlaneGeometry(4, 4).rotateX(-Math.PI / 2),
	new THREE.ShadowMaterial({ opacity: 0.15 }),
);
floor.receiveShadow = true;
const scene = new THREE.Scene().add(sun, fill, floor, new THREE.HemisphereLight('white', 'gray', 1.2));

const camera = new THREE.PerspectiveCamera(22, WIDTH / HEIGHT);
camera.position.set(0, 1.5, 5.4);
camera.lookAt(0, 0.93, 0);

/** `clips` is a file of clips to play in place of the model's own, and `degrees` turns the figure. */
async function drawFigure({ caption, model, clips, clip, time = 0, wear = [], morphs = {}, degrees = 20 }) {
	const avatar = await LiveAvatar.load(loader, model);
	await avatar.setOutfit(wear);
	for (const [name, weight] of Object.entries(morphs)) avatar.setMorph(name, weight);
	const { animations } = clips ? await loader.loadAsync(clips) : avatar;
	const mixer = new THREE.AnimationMixer(avatar.scene);
	mixer.clipAction(THREE.AnimationClip.findByName(animations, clip)).play();
	mixer.update(time);

	avatar.scene.rotation.y = THREE.MathUtils.degToRad(degrees);
	avatar.scene.traverse((object) => {
		object.castShadow = true;
	});
	renderer.render(scene.add(avatar.scene), camera);
	const image = Object.assign(new Image(WIDTH, HEIGHT), { src: renderer.domElement.toDataURL() });
	avatar.dispose();

	const figure = document.createElement('figure');
	figure.append(image, Object.assign(document.createElement('figcaption'), { textContent: caption }));
	document.querySelector('main').append(figure);
	await image.decode();
}

window.drawFigures = async (figures) => {
	for (const figure of figures) await drawFigure(figure);
};
