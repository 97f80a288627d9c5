import type { Diagnostic } from '../../../extensions/diagnostics/diagnostic.js';

/** The largest distance of any track from the file's curves. */
export interface FbxCurveError {
	/** The error of a rotation, in degrees. */
	degrees: number;
	/** The error of a translation, a scale or a morph weight, as a fraction of its size. */
	share: number;
}

export interface FbxClipReport {
	/** The name of the clip. */
	name: string;
	/** The time on the file's timeline, in seconds, at which the clip starts. */
	start: number;
	/** The length of the clip, in seconds. */
	duration: number;
	/** The number of keys in all its tracks. */
	keys: number;
	/** The error on every frame, and between keys that are more than one frame apart. */
	error: FbxCurveError;
	/** The error between keys on successive frames, where the clip interpolates by the shortest path. */
	betweenFrames: FbxCurveError;
}

/** What `readFbx` found in a file, and how closely its clips follow it. */
export interface FbxReport {
	/** The version of the FBX format, such as 7400. */
	version: number;
	/** The program that wrote it. */
	creator: string;
	/** The length of one unit of the file, in metres. */
	metresPerUnit: number;
	/** The file's up axis, such as `+Z`. */
	upAxis: string;
	/** The file's frames per second. */
	frameRate: number;
	/** One entry for each imported clip. */
	clips: FbxClipReport[];
	/** The warnings and notes of the import. */
	diagnostics: Diagnostic[];
}

export interface FbxOptions {
	/** Receives what the import found, and how closely the clips follow the file's curves. */
	onReport?: (report: FbxReport) => void;
}
