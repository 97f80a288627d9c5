// The jobs that make an export, and the command line that the page shows for them. Both come from the same data.
import type { vec3 } from '@gltf-transform/core';
import type { JobOptions } from '../../jobs/options.js';
import { flagOf } from '../../messages/spelling.js';

/** The options that the page may give to the command of a panel. None of them names a file. */
export const PANEL_OPTIONS = {
	retarget: ['clips', 'lockFeet', 'lockHands', 'floor'],
	optimize: ['maxDeviation', 'atlas', 'maxJoints', 'triangles', 'lods', 'textureSize', 'textureFormat', 'compress'],
	check: ['body'],
} as const;

export type PanelCommand = keyof typeof PANEL_OPTIONS;
export type PanelOptions = Pick<JobOptions, (typeof PANEL_OPTIONS)[PanelCommand][number]>;

export type StepOptions = PanelOptions &
	Pick<
		JobOptions,
		'bake' | 'hide' | 'limit' | 'attach' | 'boneMap' | 'resourceRoots' | 'unknown' | 'morphs' | 'set' | 'aim' | 'fit'
	>;

export interface Step {
	command: 'build' | 'merge' | 'convert' | 'retarget' | 'optimize';
	inputs: string[];
	options: StepOptions;
	output: string;
}

/** A step, or a check, which writes nothing. */
export type Invocation = Step | (Pick<Step, 'inputs' | 'options'> & { command: 'check'; output?: undefined });

/** What the sliders and the target add to an outfit. */
export interface Posing {
	morphs: [name: string, weight: number][];
	values: [stage: string, value: number][];
	aims: [articulation: string, target: number[]][];
}

export type Shell = 'posix' | 'powershell';

/** The steps, with the posing given to the last. */
export function withPosing(steps: readonly Step[], { morphs, values, aims }: Posing): Step[] {
	const posing: StepOptions = {
		...(morphs.length > 0 && { morphs: Object.fromEntries(morphs) }),
		...(values.length > 0 && { set: Object.fromEntries(values) }),
		...(aims.length > 0 && { aim: Object.fromEntries(aims) as Record<string, vec3> }),
	};
	return steps.map((step) => (step === steps.at(-1) ? { ...step, options: { ...step.options, ...posing } } : step));
}

const QUOTING: Record<Shell, { plain: RegExp; escape: (word: string) => string }> = {
	posix: { plain: /^[\w./][\w./=,:+@%-]*$/, escape: (word) => word.replaceAll("'", "'\\''") },
	// PowerShell takes typographic quotes for plain ones, and a bare comma for a list.
	powershell: { plain: /^[\w./\\][\w./\\=:+-]*$/, escape: (word) => word.replace(/['\u2018-\u201b]/g, '$&$&') },
};

/** A list or a record is a flag that is repeated. */
function listTexts(value: StepOptions[keyof StepOptions]): string[] {
	if (value === undefined) return [];
	if (Array.isArray(value))
		return value.map((item) => (typeof item === 'object' ? `${item.file}=${item.node}` : String(item)));
	return typeof value === 'object' ? Object.entries(value).map((pair) => pair.join('=')) : [String(value)];
}

/** One line for each step, to be pasted into the shell. */
export function commandLine(steps: readonly Invocation[], shell: Shell): string {
	const quoting = QUOTING[shell];
	const word = (text: string) => (quoting.plain.test(text) ? text : `'${quoting.escape(text)}'`);
	const flags = ([option, value]: [string, StepOptions[keyof StepOptions]]): string[] => {
		if (value === false) return [`--no-${flagOf(option)}`];
		if (value === true) return [`--${flagOf(option)}`];
		const texts = option === 'lods' ? [listTexts(value).join()] : listTexts(value);
		return texts.map((text) => `--${flagOf(option)} ${word(text)}`);
	};
	return steps
		.map(({ command, inputs, options, output }) => {
			const target = output === undefined ? [] : ['-o', word(output)];
			return ['gltf-rig', command, ...inputs.map(word), ...Object.entries(options).flatMap(flags), ...target].join(' ');
		})
		.join(shell === 'posix' ? ' &&\n' : '\n');
}
