import type { AnimationClip, Group, Object3D } from 'three';
import type { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import type { Diagnostic } from '../../extensions/diagnostics/diagnostic.js';
import { inFile, RigError } from '../../extensions/diagnostics/rig-error.js';
import { describeValue, isObject } from '../../extensions/json/json-field.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import type { Content, LiveContent, WearOptions } from './content.js';
import { Figure } from './figure.js';
import { type Lease, type LiveSource, leaseFile } from './file-cache.js';
import { Outfit } from './outfit.js';
import { type Listening, warnOnConsole } from './report.js';

export interface LiveAvatarOptions extends Listening {
	/**
	 * Garments copy the body's morph weights before each frame, also those that a clip sets. By default they follow only
	 * `setMorph` and their own clips, as in a merge.
	 */
	followMorphs?: boolean;
}

/** One item for `setOutfit`: a source, alone or with the options of `wear`. */
export type OutfitItem = LiveSource | (WearOptions & { source: LiveSource });

/**
 * An avatar in a three.js scene, whose clothes can change while it moves.
 *
 * @example
 * ```ts
 * const avatar = await LiveAvatar.load(new GLTFLoader(), 'skeleton.glb');
 * scene.add(avatar.scene);
 * const mixer = new AnimationMixer(avatar.scene);
 * mixer.clipAction(avatar.animations[0]).play();
 * const coat = await avatar.wear('coat.glb');
 * avatar.setMorph('Belly', 0.5);
 * avatar.remove(coat);
 * ```
 */
export class LiveAvatar {
	/** The body and all that it wears. It is also the root for an `AnimationMixer`. */
	readonly scene: Group;
	/** The warnings and notes from loading the skeleton file. */
	readonly diagnostics: readonly Diagnostic[];
	readonly #figure: Figure;
	readonly #outfit: Outfit;
	readonly #lease: Lease;

	private constructor(loader: GLTFLoader, figure: Figure, lease: Lease) {
		this.scene = figure.scene;
		this.diagnostics = [...figure.body.file.diagnostics];
		this.#figure = figure;
		this.#outfit = new Outfit(loader, figure);
		this.#lease = lease;
	}

	/** Makes an avatar of a skeleton file or an ordinary export. Avatars of one loader share their files. */
	static async load(loader: GLTFLoader, source: LiveSource, options: LiveAvatarOptions = {}): Promise<LiveAvatar> {
		const { onDiagnostic = warnOnConsole, followMorphs = false } = options;
		const lease = leaseFile(loader, source);
		let url: string | undefined;
		try {
			const file = await lease.file;
			url = file.url;
			const report = (diagnostics: readonly Diagnostic[]) => {
				for (const diagnostic of diagnostics) onDiagnostic(diagnostic);
			};
			const avatar = new LiveAvatar(loader, new Figure(file, report, followMorphs), lease);
			report(file.diagnostics);
			return avatar;
		} catch (error) {
			lease.release();
			throw inFile(error, url);
		}
	}

	/**
	 * Loads a file and keeps it in memory, with its shaders and textures, even while no avatar wears it. Returns a
	 * function that releases it.
	 *
	 * @example
	 * ```ts
	 * const release = await LiveAvatar.preload(loader, 'coat.glb');
	 * ```
	 */
	static async preload(loader: GLTFLoader, source: LiveSource): Promise<() => void> {
		const { file, release } = leaseFile(loader, source);
		await file.catch((error) => {
			release();
			throw error;
		});
		return release;
	}

	/** The skeleton file's clips, then those that only a worn content has. A content's clip plays with the one of its name. */
	get animations(): AnimationClip[] {
		return this.#figure.clips.list();
	}

	/** The content that is worn, in the order in which it was requested. */
	get worn(): LiveContent[] {
		return [...this.#outfit.worn];
	}

	/** The body ids that some content hides. */
	get hiddenIds(): number[] {
		return [...this.#figure.hiddenIds];
	}

	/** The morph targets of the body and of all that it wears. */
	get morphNames(): string[] {
		return [...this.#figure.morphTargets.keys()];
	}

	/**
	 * Puts on a content file or an ordinary export. One that is worn already is not worn twice. If it cannot be loaded or
	 * does not fit, the promise rejects with a `RigError`, and the avatar is as it was.
	 *
	 * @example
	 * ```ts
	 * await avatar.wear('hat.glb', { slot: 'head' });
	 * await avatar.wear('sword.glb', { attach: 'RightHand' });
	 * ```
	 */
	async wear(source: LiveSource, options: WearOptions = {}): Promise<LiveContent> {
		const [content] = await this.#outfit.change([{ ...options, source }], false);
		return content;
	}

	/**
	 * Wears these and nothing else, from one frame to the next. If one fails, nothing changes.
	 *
	 * @example
	 * ```ts
	 * await avatar.setOutfit(['coat.glb', { source: 'hat.glb', slot: 'head' }]);
	 * ```
	 */
	async setOutfit(items: readonly OutfitItem[]): Promise<LiveContent[]> {
		if (!Array.isArray(items)) throw new RigError('USAGE', `expected a list, found ${describeValue(items)}.`);
		const spelt = items.map((item) =>
			isObject(item) && 'source' in item ? { ...item, source: item.source } : { source: item },
		);
		return this.#outfit.change(spelt as (WearOptions & { source: LiveSource })[], true);
	}

	/** Removes content, with anything attached to it. Given a source, it also cancels a call that is still loading it. */
	remove(content: LiveContent | LiveSource): void {
		this.#outfit.remove(content as Content | LiveSource);
	}

	/** Sets a morph target on every mesh that has one of this name, now and in what is worn later. */
	setMorph(name: string, weight: number): void {
		this.getMorph(name);
		if (!Number.isFinite(weight))
			throw new RigError('USAGE', `expected a number for ${quote(name)}, found ${describeValue(weight)}.`);
		this.#figure.morphs.set(name, weight);
		this.#figure.setMorph(name, weight);
	}

	/** Returns the weight of the morph target of this name. */
	getMorph(name: string): number {
		const [mesh, target = 0] = this.#figure.morphTargets.get(name)?.[0] ?? [];
		const weight = mesh?.morphTargetInfluences?.[target] ?? this.#figure.morphs.get(name);
		if (weight !== undefined) return weight;
		throw new RigError(
			'UNKNOWN_NAME',
			`no morph target is named ${quote(String(name))}. The avatar has: ${quoteAll(this.morphNames)}.`,
		);
	}

	/** An object of the body or of what it wears, by its name in the file, which three.js may have changed. */
	getNode(name: string): Object3D {
		return this.#figure.findMount(name, this.#outfit.worn).mount.object;
	}

	/** Takes the avatar out of the scene, and frees what no other avatar uses. */
	dispose(): void {
		this.#outfit.dispose();
		this.#figure.body.dispose();
		this.scene.removeFromParent();
		this.#lease.release();
	}
}
