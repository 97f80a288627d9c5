import { pluralize, printable, quote, quoteAll } from '../../extensions/util/text.js';
import { type AvatarSummary, inspectRig, type RigSummary } from '../../transforms/inspect/inspect-rig.js';
import { loadValues } from '../jobs/load-options.js';
import { printableJson } from '../messages/messages.js';
import type { Command } from './command.js';
import { JSON_OUTPUT, MODEL_INPUT, SET, VALUES } from './shared-flags.js';

const DEEPEST_INDENT = 40;
const BAR_WIDTH = 30;

const short = (value: number): number => Number(value.toFixed(5)) + 0;
const tuple = (values: number[]): string => `(${values.map(short).join(', ')})`;

function describeAvatar({ jointLists, places, bodyParts, links, hiddenIds, looks, credits }: AvatarSummary): string[] {
	const needs = {
		skin: 'is skinned to the joint list',
		joint: 'is attached to a joint of the list',
		place: 'is attached to the attachment node',
	};
	return [
		...jointLists.map(({ name, joints }) => `joint list ${quote(name)}: ${pluralize(joints, 'joint')}`),
		...places.map(({ name, node }) => `attachment node ${quote(name)}: node ${quote(node)}`),
		...bodyParts.map(({ id, name }) => `body part ${id}: ${quote(name)}`),
		...links.map(({ node, kind, name }) => `${quote(node)} ${needs[kind]} ${quote(name)}`),
		...(hiddenIds.length > 0 ? [`hides the body ids ${hiddenIds.join(', ')}`] : []),
		...looks.map((name) => `replaces the textures of ${quote(name)}`),
		...Object.entries(credits).flatMap(([name, text]) => (text ? [`${name}: ${quote(text)}`] : [])),
	];
}

function describe({
	joints,
	skins,
	influences,
	morphTargets,
	levels,
	clips,
	articulations,
	attachPoints,
	avatar,
}: RigSummary): string[] {
	const most = Math.max(...influences);
	const sections: [string, string[]][] = [
		[
			`Joints (${joints.length})`,
			joints.map(
				({ name, node, depth }) => `${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}${name || `(node ${node})`}`,
			),
		],
		[
			'Skins',
			skins.map(
				(skin) =>
					`${quote(skin.name)}: ${pluralize(skin.joints, 'joint')}; root ${skin.skeleton === null ? 'not given' : quote(skin.skeleton)}; meshes ${quoteAll(skin.meshes)}`,
			),
		],
		[
			'Vertices by their number of influences',
			influences
				.slice(1)
				.map(
					(count, index) =>
						`${String(index + 1).padStart(2)} ${String(count).padStart(9)} ${'#'.repeat(Math.ceil((BAR_WIDTH * count) / most))}`,
				),
		],
		['Morph targets', morphTargets.map(({ mesh, targets }) => `${quote(mesh)}: ${quoteAll(targets)}`)],
		['Levels of detail', levels.map(({ node, lower }) => `${quote(node)}: ${quoteAll(lower)}`)],
		[
			'Clips',
			clips.map(
				({ name, duration, channels, nodes, loops }) =>
					`${quote(name)}: ${Number(duration.toFixed(3))} s, ${pluralize(channels, 'channel')} on ${pluralize(nodes, 'node')}${loops ? '; loops' : ''}`,
			),
		],
		[
			'Articulations',
			articulations.flatMap(({ name, nodes, pointingVector, stages }) => [
				`${name}: on ${quoteAll(nodes)}${pointingVector ? `; points along ${tuple(pointingVector)}` : ''}`,
				...stages.map(
					(stage) =>
						`  ${name}.${stage.name}: ${stage.type} from ${stage.minimumValue} to ${stage.maximumValue}, initially ${stage.initialValue}`,
				),
			]),
		],
		[
			'Attach points',
			attachPoints.map(
				({ name, position, rotation }) => `${quote(name)}: position ${tuple(position)}, rotation ${tuple(rotation)}`,
			),
		],
		[`Avatar (${avatar?.role} file, dialect ${avatar?.dialect})`, avatar ? describeAvatar(avatar) : []],
	];
	const lines = sections.flatMap(([title, body]) =>
		body.length > 0 ? [title, ...body.map((line) => `  ${line}`)] : [],
	);
	return lines.length > 0 ? lines : ['No skins, clips, articulations or avatar data.'];
}

export const inspect: Command = {
	name: 'inspect',
	summary: 'Show the joints, skins, clips and articulations of a model',
	description:
		'Lists the joint tree, skins, influences, clips, articulations with their ranges, attach points in world space, and gl_avatar data.',
	examples: ['hero.glb', 'rover.glb --set Dish.Azimuth=90 --json'],
	inputs: [MODEL_INPUT],
	flags: [SET, VALUES, JSON_OUTPUT],
	async answer({ inputs: [model], options, io, files, get }) {
		// Its warnings are printed with every other, and are no part of the answer.
		const { diagnostics: _, ...summary } = inspectRig(await io.read(model), {
			values: await loadValues(files, options),
		});
		return { lines: get(JSON_OUTPUT) ? [printableJson(summary)] : describe(summary).map(printable) };
	},
};
