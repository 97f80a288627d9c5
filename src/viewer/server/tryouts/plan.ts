// The command lines of a tryout.
import { parse } from 'node:path';
import type { Node } from '@gltf-transform/core';
import { listPrimitives } from '../../../../transforms/edit/data.js';
import type { TryoutRequest } from '../../shared/protocol.js';
import type { Invocation } from '../../shared/steps.js';
import { asArgument } from '../find-files.js';
import type { Library } from '../library.js';
import type { Export } from '../outfit-preview.js';
import type { WatchedFile } from '../watched-file.js';

/** In a worn outfit, the body is what the model's own file has, as it is for `fit`. Otherwise the command guesses. */
function findBody([model, ...worn]: Export['files']): string[] | undefined {
	const hasCloth = ({ outline }: WatchedFile) =>
		outline && listPrimitives(outline.document).some((primitive) => primitive.getAttribute('JOINTS_0'));
	const isSkinned = (node: Node) => node.getMesh() && node.getSkin();
	const nodes = model.outline?.document.getRoot().listNodes().filter(isSkinned) ?? [];
	const names = [...new Set(nodes.map((node) => node.getName()))];
	return worn.some(hasCloth) && names.length > 0 && !names.includes('') ? names : undefined;
}

/** The command takes the model's own file, unless something is worn or chosen. Then it takes the export. */
export function planTryout(
	{ command, options: given }: TryoutRequest,
	{ files, steps: building }: Export,
	source: WatchedFile | undefined,
	{ options: reading, merging }: Library,
): Invocation[] {
	const isChosen = building.some(({ options }) => Object.keys(options).some((name) => !(name in reading)));
	const before = files.length > 1 || building.length > 1 || isChosen ? building : [];
	const input = before.at(-1)?.output ?? files[0].path;
	const options = { ...given, ...(source && merging.optionsForRetarget(source)), ...reading };
	if (command === 'check') {
		const body = given.body ?? findBody(files);
		return [...before, { command, inputs: [input], options: { fit: true, ...options, body } }];
	}
	const { name, ext } = parse(files[0].path);
	const ending = ext.toLowerCase() === '.vrm' ? '.vrm' : '.glb';
	const output = asArgument(`${name}.${command === 'optimize' ? 'min' : 'animated'}${ending}`);
	return [...before, { command, inputs: source ? [source.path, input] : [input], options, output }];
}
