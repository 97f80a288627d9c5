// Changes an avatar's clothes while it walks. The wardrobe guide makes the files that this page loads.
import { LiveAvatar } from 'gltf-rig/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const GARMENTS = ['Coat', 'Jeans', 'Boots', 'Hat'];

const avatar = await LiveAvatar.load(new GLTFLoader(), 'skeleton.glb');
await avatar.setOutfit(GARMENTS.map((name) => `${name}.glb`));

const mixer = new THREE.AnimationMixer(avatar.scene);
mixer.clipAction(THREE.AnimationClip.findByName(avatar.animations, 'Walk')).play();

function addInput(name, properties) {
	const label = document.createElement('label');
	label.append(Object.assign(document.createElement('input'), properties), ` ${name}`);
	document.querySelector('form').append(label);
}

for (const name of GARMENTS) {
	const onchange = ({ target }) => (target.checked ? avatar.wear(`${name}.glb`) : avatar.remove(`${name}.glb`));
	addInput(name, { type: 'checkbox', checked: true, onchange });
}
for (const name of avatar.morphNames) {
	// One call sets the morph target on the body and on every garment that has it.
	const oninput = ({ target }) => avatar.setMorph(name, target.valueAsNumber);
	addInput(name, { type: 'range', max: 1, step: 0.01, value: avatar.getMorph(name), oninput });
}

// The rest is ordinary three.js.
const canvas = document.querySelector('canvas');
const renderer = new THREE.WebGLRenderer({ canvas, alpha: true, antialias: true });
const sun = new THREE.DirectionalLight('white', 2);
sun.position.set(1, 2, 3);
const scene = new THREE.Scene().add(avatar.scene, sun, new THREE.HemisphereLight('white', 'gray', 1.5));

const camera = new THREE.PerspectiveCamera(35);
camera.position.set(1.5, 1.3, 3.5);
const controls = new OrbitControls(camera, canvas);
controls.target.set(0, 0.9, 0);
controls.update();

function resize() {
	renderer.setPixelRatio(devicePixelRatio);
	renderer.setSize(innerWidth, innerHeight);
	camera.aspect = innerWidth / innerHeight;
	camera.updateProjectionMatrix();
}
addEventListener('resize', resize);
resize();

renderer.setAnimationLoop((milliseconds) => {
	mixer.setTime(milliseconds / 1000);
	renderer.render(scene, camera);
});
