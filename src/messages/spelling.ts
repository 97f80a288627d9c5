// Spells the options and functions that a message mentions as the flags and commands that stand for them.
import { type Phrase, spell } from '../../extensions/diagnostics/phrase.js';

/** Options whose flag is not their own name in kebab case. A repeatable flag names one of its items. */
const FLAGS: Record<string, string> = {
	clips: 'clip',
	heading: 'turn',
	keepJoints: 'keep',
	keepNodes: 'keep',
	looks: 'look',
	morphs: 'morph',
	outfits: 'outfit',
	parts: 'part',
	places: 'place',
	resourceRoots: 'resource-root',
};

const COMMANDS: Record<string, string> = {
	addClips: '"gltf-rig clips add"',
	applyTransforms: '"gltf-rig skeleton apply"',
	buildRig: '"gltf-rig build"',
	createVrmAnimation: '"gltf-rig clips extract"',
	findHumanoids: '--print-map',
	fitGarment: '"gltf-rig fit"',
	mergeAvatar: '"gltf-rig merge"',
	optimizeRig: '"gltf-rig optimize"',
	readBvh: '"gltf-rig convert"',
	readSceneDescriptor: '"gltf-rig convert"',
	renameJoints: '"gltf-rig skeleton rename"',
	sortWeights: '"gltf-rig weights"',
	strictSkins: '"gltf-rig strict"',
	trimClips: '"gltf-rig clips trim"',
};

/** Without its dashes. */
export function flagOf(option: string): string {
	return FLAGS[option] ?? option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function spellForCommandLine(text: Phrase): string {
	return spell(text, (mention) => {
		if ('step' in mention) return COMMANDS[mention.step] ?? `"gltf-rig ${mention.step}"`;
		if (mention.value === false) return `--no-${flagOf(mention.option)}`;
		return `--${flagOf(mention.option)}${mention.value === undefined ? '' : ` ${mention.value}`}`;
	});
}
