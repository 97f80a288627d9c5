// One request to wear a file, and what comes of it.
import type { Mesh, Object3D } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import type { Diagnostic } from '../../extensions/diagnostics/diagnostic.js';
import type { ClipFollower } from './clips.js';
import type { Lease, LiveSource } from './file-cache.js';
import type { Instance, Mount } from './instance.js';

export interface WearOptions {
	/** Any name. Whatever is worn in this slot is removed at the moment that this content is added. */
	slot?: string;
	/** For an ordinary export: maps its bones to the body's, or to null for no match. It overrides matching by name. */
	boneMap?: Record<string, string | null>;
	/** Attaches the whole model, with its own bones, to the node of this name in the body or in worn content. */
	attach?: string;
}

/** A file that an avatar wears, or wore. */
export interface LiveContent {
	/** The URL or loaded file that was passed to `wear`. */
	readonly source: LiveSource;
	/** The slot that it was put in, if any. */
	readonly slot: string | undefined;
	/** False once it has been removed, or if a later call superseded the one that asked for it. */
	readonly isWorn: boolean;
	/** Its top-level objects, which are children of the body's bones or of the avatar's scene. */
	readonly objects: Object3D[];
	/** All of its meshes. */
	readonly meshes: Mesh[];
	/** The body ids that it hides. */
	readonly hiddenIds: number[];
	/** The warnings and notes from putting it on. */
	readonly diagnostics: Diagnostic[];
	/** Whether its vertices are where a merge would put them. If not, a diagnostic says why. */
	readonly isExact: boolean;
}

/** What is made for a content while it is worn. */
export interface Wearing {
	instance: Instance;
	follower: ClipFollower;
	mount: Mount;
	/** The content that it is mounted on. */
	host?: Content;
	lease?: Lease;
}

export class Content implements LiveContent {
	diagnostics: Diagnostic[] = [];
	wearing?: Wearing;
	isCancelled = false;

	constructor(
		readonly source: LiveSource,
		readonly key: string | GLTF,
		public options: WearOptions,
		/** Its place among all that the avatar was asked for. */
		public rank: number,
	) {}

	get slot(): string | undefined {
		return this.options.slot;
	}

	get isWorn(): boolean {
		return this.wearing !== undefined;
	}

	get objects(): Object3D[] {
		return [...(this.wearing?.instance.roots.keys() ?? [])];
	}

	get meshes(): Mesh[] {
		return this.wearing?.instance.surfaces.map(({ mesh }) => mesh) ?? [];
	}

	get hiddenIds(): number[] {
		return [...(this.wearing?.instance.file.hiddenIds ?? [])];
	}

	get isExact(): boolean {
		return !this.diagnostics.some(({ code }) => code.startsWith('LIVE_'));
	}

	/** The same file in the same place. */
	repeats(other: Content): boolean {
		return this.key === other.key && this.options.attach === other.options.attach;
	}

	/** Whether the two cannot be worn together. */
	excludes(other: Content): boolean {
		return this.repeats(other) || (this.slot !== undefined && this.slot === other.slot);
	}

	takeOff(): void {
		this.wearing?.instance.dispose();
		this.wearing?.lease?.release();
		this.wearing = undefined;
	}
}
