// What the page and the server say to each other. The page names a file by its id, and never by a path.
import type { HideMode } from '../../../transforms/avatar/hide-body.js';
import type { Progress } from '../../../transforms/base/task.js';
import type { Deviation } from '../../../transforms/measure/deviation.js';
import type { Finding } from '../../check/findings.js';
import type { Invocation, PanelCommand, PanelOptions, Posing, Shell, Step } from './steps.js';
import type { Details } from './tryout.js';

export interface ListedFile {
	id: number;
	/** The shortest end of its path that no other file has. */
	label: string;
	/** It is made to be worn: a gl_avatar content file. */
	isContent: boolean;
	/** It has a skin, or only nodes for its clips to move. */
	hasSkeleton: boolean;
	/** What `--clip` takes for each: its name, or else its index. */
	clips: string[];
	error?: string;
}

export interface Listing {
	/** Differs from one run of the server to the next, as the ids do. */
	run: string;
	/** Rises whenever a file changes. */
	revision: number;
	files: ListedFile[];
	/** Files that were in a folder, and are no longer. */
	gone: ListedFile[];
	/** The model to open first. */
	first?: number;
	isComparing: boolean;
	shell: Shell;
	notes: string[];
}

export interface Outfit {
	model: number;
	/** Content files that are switched on or off, by id. The others are as they start. */
	switched: Record<number, boolean>;
	hide: HideMode;
	/** The most influences that a vertex keeps. */
	limit?: number;
}

export interface Garment {
	id: number;
	isWorn: boolean;
	/** The body parts that it hides, by their names, which may be empty. */
	hides: string[];
	/** The nodes that `--attach` puts it on. */
	mounts?: string[];
	/** Why it cannot be worn. */
	error?: string;
}

/** What a run of commands printed. */
export interface Transcript {
	summary: string[];
	warnings: string[];
	error?: string;
}

export interface Shown extends Transcript {
	/** Two answers with one key have the same bytes. */
	key: string;
	wardrobe: Garment[];
	/** The export of this outfit, before any posing. */
	steps: Step[];
}

export interface Compared {
	key: string;
	deviation?: Deviation;
	error?: string;
}

/** A node as its file has it. Merging moves it, so the page finds it again by all three. */
export interface NodeAddress {
	index: number;
	name: string;
	meshName: string;
}

export interface LocatedFinding extends Finding {
	/** The nodes that it is about, the likeliest first. The page takes the first that the built model has. */
	nodes: NodeAddress[];
}

export interface Checked {
	findings: LocatedFinding[];
	error?: string;
}

export interface TryoutRequest extends Outfit, Posing {
	command: PanelCommand;
	options: PanelOptions;
	/** For `retarget`: the file that has the clips. */
	source?: number;
	/** Any text that no other request has, by which the page asks how far it is. */
	ticket: string;
}

export interface TriedOut<Command extends PanelCommand = PanelCommand> extends Transcript {
	steps: Invocation[];
	/** Absent where a step failed. */
	details?: Details[Command];
	/** Indices into the answer's models: what is drawn, what is drawn beside it, and what the steps write. */
	places?: { shown: number; beside?: number; output?: number };
}

/** Each is a POST of JSON. The answer is a form with the `report` as JSON, and any GLBs as `model`. */
export interface Calls {
	list: { request: object; report: Listing };
	show: { request: Outfit & { isRaw: boolean }; report: Shown };
	export: { request: Outfit & Posing; report: Transcript & { steps: Step[] } };
	check: { request: { file: number; skeleton?: number }; report: Checked };
	/** It holds up no other call. Closing the request ends the work. */
	tryout: { request: TryoutRequest; report: TriedOut };
	progress: { request: { ticket: string }; report: Partial<Progress> };
	compare: { request: object; report: Compared };
}

export interface Answer<Call extends keyof Calls> {
	report: Calls[Call]['report'];
	models: Uint8Array<ArrayBuffer>[];
}
