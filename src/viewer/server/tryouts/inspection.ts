import type { RigIO } from '../../../io/rig-io.js';
import type { Reports } from '../../../jobs/reports.js';
import type { Invocation } from '../../shared/steps.js';

type Glb = Uint8Array<ArrayBuffer>;

/** The last step of a tryout, once all that write a file have run. */
export interface Run {
	step: Invocation;
	/** Reads the disk and what the steps wrote. */
	io: RigIO;
	/** Of the last step that wrote a file. */
	reports: Partial<Reports>;
	output?: Glb;
}

/** What a panel needs of a run. Its models need no decoder. */
export interface Inspection<Details> {
	details: Details;
	shown: Glb;
	beside?: Glb;
	/** What a step that is no job prints. */
	summary?: string[];
	warnings?: string[];
}
