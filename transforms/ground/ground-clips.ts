// Puts the soles of clips on the floor.
//
// The level at which a clip's feet stand is found first, and the whole clip is shifted by that constant. With
// `lockFeet`, the legs are then bent by inverse kinematics, and how far that moved the model is measured.
import type { Animation, Document, Transform } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote, quoteAll } from '../../extensions/util/text.js';
import { ChangeMeter, type ClipChange } from '../animation/clip-change.js';
import { aBoolean, aNumber, type OptionSchemas } from '../base/options.js';
import { type Diagnosed, defineTransform, type Reporting } from '../base/transform.js';
import { between, mapWork, type Work } from '../base/work.js';
import { type Sinking, SinkingMeter } from '../limbs/sinking.js';
import { thin } from '../measure/instants.js';
import { compileClip } from '../rig/clip.js';
import { CLIP_SELECTION, type ClipSelection, labelOfClip, selectSomeClips } from '../rig/select-clips.js';
import { RigSnapshot } from '../rig/snapshot.js';
import { liftClip } from './lift-clip.js';
import { LegMotion, type Lock, lockClip } from './lock-clip.js';
import { findStandLevel } from './stand-level.js';
import { findSupport, type Support } from './support.js';

/** Shares of the leg's length. A smaller shift is rounding, or where feet are locked, the play that a planted sole has. */
const NO_SHIFT = { plain: 1e-5, locked: 0.005 };
/** A clip whose feet may be hanging is moved no further than this unless it is asked for. */
const DOUBTFUL_SHIFT = 0.1;
/** Standing soles that are this far from the floor show, and so does a leg that misses its spot or is bent this far. */
const PLAIN = { offFloor: 0.04, missed: 0.01, degrees: 30 };
const MOST_MEASURED_TIMES = 32;

export interface GroundClipsOptions extends ClipSelection, Reporting<GroundClipsReport> {
	/** Also bends the legs, so that a planted foot stays on the floor and does not slide. */
	lockFeet?: boolean;
	/** The height of the floor in world space. Default: 0. */
	floor?: number;
}

const GROUND_OPTIONS = {
	...CLIP_SELECTION,
	lockFeet: aBoolean,
	floor: aNumber(),
} satisfies OptionSchemas<GroundClipsOptions>;

/** The result of grounding one clip. Lengths are in model units. */
export interface GroundedClip {
	/** The name of the clip. */
	name: string;
	/**
	 * How far the whole clip was raised. It is null if the clip was skipped, because its feet are never clearly planted.
	 */
	shift: number | null;
	/** The largest remaining distance of a planted sole from the floor. */
	offFloor: number;
	/** The deepest point of the mesh below the floor. It is null if that is too small to see, or the clip was skipped. */
	sunk: Sinking | null;
	/** The result of `lockFeet`, or null if the feet were not locked or did not need it. */
	lock: (Lock & { moved: ClipChange }) | null;
}

export interface GroundClipsReport extends Diagnosed {
	/** The height of the floor in world space. */
	floor: number;
	/** The names of the ankles. It is empty if no legs were found, and the model's lowest points were used instead. */
	feet: string[];
	/** Whether the soles were found on the mesh, or estimated from the bones. */
	solesFrom: 'mesh' | 'bones';
	/** One entry for each selected clip. */
	clips: GroundedClip[];
}

/**
 * Raises or lowers each clip as a whole, so that the soles of the mesh stand on the floor. With `lockFeet`, inverse
 * kinematics then stops each planted foot from sliding. In a clip that walks in place, planted feet move at a steady
 * speed instead.
 *
 * @example
 * ```ts
 * await document.transform(groundClips({ clips: ['Walk'], lockFeet: true }));
 * ```
 */
export function groundClips(options: GroundClipsOptions = {}): Transform {
	return defineTransform('groundClips', GROUND_OPTIONS, options, function* (document, options) {
		const { floor = 0, lockFeet = false } = options;
		const animations = selectSomeClips(document, options.clips);
		const model = RigSnapshot.sharing(document);
		if (model.rig.nodes.length === 0) throw new RigError('USAGE', 'it has no nodes to put on the floor.');
		const support = { ...findSupport(document, model), floor };
		if (lockFeet && !support.hasLegs) {
			const text =
				'No pair of legs, each with two bones and a foot, reaches the ground, so the clips are only raised or lowered.';
			warn(document, 'FEET_NOT_LOCKED', text, { option: 'lockFeet' });
		}
		const isAsked = animations.length === 1 || (options.clips ?? []).length > 0;
		const grounder = new Grounder(document, model, support, lockFeet && support.hasLegs, isAsked);
		const clips = yield* mapWork(animations, (animation) => grounder.ground(animation));
		grounder.remark();
		return {
			floor,
			feet: support.hasLegs ? support.legs.map(({ joints }) => model.rig.names[joints[joints.length - 1]]) : [],
			solesFrom: support.legs.every(({ sole }) => sole.from === 'mesh') ? 'mesh' : 'bones',
			clips,
		} as const;
	});
}

class Grounder {
	private readonly meter: ChangeMeter;
	private readonly sinking: SinkingMeter;
	/** The labels of the clips that each remark is about. */
	private readonly found = {
		lying: [] as string[],
		left: [] as string[],
		moved: [] as string[],
		uneven: [] as string[],
	};

	constructor(
		private readonly document: Document,
		private readonly model: RigSnapshot,
		private readonly support: Support,
		private readonly locksFeet: boolean,
		private readonly isAsked: boolean,
	) {
		this.meter = new ChangeMeter(model);
		this.sinking = new SinkingMeter(model, support);
	}

	*ground(animation: Animation): Work<GroundedClip> {
		const { document, model, support, found } = this;
		const { legLength } = support;
		const [name, label] = [animation.getName(), labelOfClip(animation, document.getRoot().listAnimations())];
		const motionNow = () => new LegMotion(model.rig, support, animation);
		const stand = findStandLevel(motionNow().record());
		const isDoubtful = stand && !stand.isFirm && Math.abs(stand.level) > DOUBTFUL_SHIFT * legLength;
		if (!stand || (isDoubtful && !this.isAsked)) {
			found[stand ? 'left' : 'lying'].push(label);
			return { name, shift: null, offFloor: stand?.offFloor ?? 0, sunk: null, lock: null };
		}
		if (isDoubtful) found.moved.push(label);
		const shift = Math.abs(stand.level) > NO_SHIFT[this.locksFeet ? 'locked' : 'plain'] * legLength ? -stand.level : 0;
		if (shift !== 0) liftClip(document, model, support, animation, shift);

		yield 0.2;
		const lock = this.locksFeet ? yield* between(0.2, 0.7, this.lock(animation, motionNow(), label)) : null;
		yield 0.7;
		const afterShift = shift === 0 ? stand.offFloor : stand.spread;
		const offFloor = lock ? (findStandLevel(motionNow().record())?.offFloor ?? 0) : afterShift;
		if (offFloor > PLAIN.offFloor * legLength) found.uneven.push(label);
		const sunk = this.sinking.measure(compileClip(model.rig, animation), label);
		return { name, shift, offFloor, sunk, lock };
	}

	private *lock(animation: Animation, motion: LegMotion, label: string): Work<GroundedClip['lock']> {
		const lock = yield* lockClip(this.document, animation, motion);
		if (!lock) return null;
		const findings = [
			lock.missed > PLAIN.missed * this.support.legLength &&
				`a leg is too short by ${Number(lock.missed.toPrecision(2))} to reach its planted position`,
			lock.bent > PLAIN.degrees && `a leg is turned by ${Math.round(lock.bent)} degrees`,
		].filter(Boolean);
		if (findings.length > 0)
			warn(this.document, 'FEET_STRAINED', `To plant the feet in ${quote(label)}, ${findings.join(', and ')}.`);
		const after = compileClip(this.model.rig, animation);
		return { ...lock, moved: this.meter.measure([motion.clip, after], thin(motion.times, MOST_MEASURED_TIMES)) };
	}

	remark(): void {
		const { document, found } = this;
		const [lying, left, moved, uneven] = [found.lying, found.left, found.moved, found.uneven].map(
			(labels) => labels.length > 0 && quoteAll(labels),
		);
		if (lying)
			warn(document, 'CLIP_NOT_GROUNDED', `The body is never on its feet in ${lying}, so the height stays as it is.`);
		const hanging = 'is never flat and still, as in the air or in water';
		if (left)
			warn(
				document,
				'CLIP_NOT_GROUNDED',
				phrase`In ${left}, a foot ${hanging}, so the height stays as it is. To put such a clip on the floor, name it with ${option('clips')}.`,
			);
		if (moved)
			warn(document, 'FLOOR_UNCERTAIN', `In ${moved}, a foot ${hanging}. Its lowest point was put on the floor.`);
		if (uneven) {
			const advice =
				this.locksFeet || !this.support.hasLegs ? '' : phrase` ${option('lockFeet')} puts each step on the floor.`;
			warn(
				document,
				'FEET_OFF_FLOOR',
				phrase`The feet stand at several heights in ${uneven}, so some steps float or sink.${advice}`,
			);
		}
		this.sinking.remark(document);
	}
}
