// Which skeletons an item or a file of clips fits, found by trying it on each.
import type { Document } from '@gltf-transform/core';
import { type Diagnostic, DiagnosticLogger, phraseOf } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase, step } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { quote } from '../../extensions/util/text.js';
import { addClips } from '../../transforms/animation/add-clips.js';
import { extractClips } from '../../transforms/animation/extract-clips.js';
import { hasLinks } from '../../transforms/avatar/links.js';
import { planContents } from '../../transforms/avatar/merge-plan.js';
import { copyOfDocument } from '../../transforms/base/copy.js';
import { disposeClip } from '../../transforms/edit/channels.js';
import { isOnSameBones, rebindExport } from './rebind-export.js';
import { type Entry, SILENT } from './review.js';

export interface Fit {
	skeleton: Entry;
	/** What the site has of the file for this skeleton. */
	copy: Document;
	/** Of making that copy. */
	diagnostics: Diagnostic[];
}

interface Trial {
	/** Higher is better, and an earlier figure counts first. */
	merits: number[];
	finish(): Promise<Fit>;
}

/** A copy to try something on, and what is logged through it. */
export function copyForTrial(document: Document): { trial: Document; diagnostics: Diagnostic[] } {
	const diagnostics: Diagnostic[] = [];
	const logger = new DiagnosticLogger((said) => diagnostics.push(said));
	return { trial: copyOfDocument(document).setLogger(logger), diagnostics };
}

/** The fits on the skeletons that do best. Where there is none, it throws why the first does not. */
async function chooseFits(skeletons: readonly Entry[], tryOn: (skeleton: Entry) => Promise<Trial>): Promise<Fit[]> {
	const trials: Trial[] = [];
	let refusal: RigError | undefined;
	for (const skeleton of skeletons) {
		try {
			trials.push(await tryOn(skeleton));
		} catch (error) {
			if (!(error instanceof RigError)) throw error;
			const others = skeletons.length > 1 ? ' or any other skeleton' : '';
			const reason = phrase`it does not fit ${quote(skeleton.path)}${others}: ${error.phrase}`;
			refusal ??= new RigError(error.code, reason, { pointer: error.pointer, cause: error });
		}
	}
	if (trials.length === 0) throw refusal;
	const compare = (a: Trial, b: Trial) => b.merits.map((merit, k) => merit - a.merits[k]).find(Boolean) ?? 0;
	const [best] = trials.toSorted(compare);
	const fits: Fit[] = [];
	for (const trial of trials) if (compare(best, trial) === 0) fits.push(await trial.finish());
	return fits;
}

/** What `build` would only warn of. Here it is a garment that was made for another body. */
function refusalOfMisfit(diagnostics: readonly Diagnostic[]): RigError {
	const [fault] = diagnostics.filter(({ severity }) => severity === 'warning');
	const advice = fault.code === 'JOINTS_APART' ? phrase` Fit it to the body with ${step('fitGarment')}.` : '';
	return new RigError('AVATAR_LINK', phrase`${phraseOf(fault)}${advice}`);
}

export function fitItem({ document, about }: Entry, skeletons: readonly Entry[]): Promise<Fit[]> {
	const { boneMap, attach: node } = about;
	const [contents, attach] = node === undefined ? [[document], []] : [[], [{ document, node }]];
	return chooseFits(skeletons, async (skeleton) => {
		const { trial, diagnostics } = copyForTrial(skeleton.document);
		const [plan] = planContents(trial, contents, attach, boneMap);
		const { armature, mount } = plan;
		const matches = [...(armature?.matches.values() ?? [])];
		if (!mount && !hasLinks(document) && matches.length + plan.textureOverrides.length === 0) {
			const advice = phrase`Name a bone with ${option('attach')}, or give it weights with ${step('fitGarment')}.`;
			throw new RigError(
				'AVATAR_LINK',
				phrase`it is neither skinned nor parented to a bone, so it would not move. ${advice}`,
			);
		}
		if (!plan.isExact) throw refusalOfMisfit(plan.diagnostics);
		const isGuessed = plan.diagnostics.some(({ code }) => code === 'ATTACHED_TO_BONE');
		const isReady = !mount && !boneMap && (matches.length === 0 || (armature && isOnSameBones(armature)));
		return {
			merits: [matches.filter(({ by }) => by === 'name').length, -Number(isGuessed)],
			async finish() {
				const copy = isReady ? document : await rebindExport(document, trial, { contents, attach, boneMap });
				return { skeleton, copy, diagnostics };
			},
		};
	});
}

/** The copy has the skeleton's own nodes, so that a page needs no matching to play it. */
export function fitClips({ document, about }: Entry, skeletons: readonly Entry[]): Promise<Fit[]> {
	return chooseFits(skeletons, async (skeleton) => {
		const { trial, diagnostics } = copyForTrial(skeleton.document);
		const root = trial.getRoot();
		const own = root.listAnimations();
		await trial.transform(addClips({ sources: [document], boneMap: about.boneMap }));
		own.forEach(disposeClip);
		const channels = root.listAnimations().flatMap((clip) => clip.listChannels());
		return {
			merits: [-diagnostics.filter(({ severity }) => severity === 'warning').length, channels.length],
			async finish() {
				// What a file of clips goes without is the skeleton's, and no loss.
				await trial.setLogger(SILENT).transform(extractClips());
				root.getAsset().copyright = document.getRoot().getAsset().copyright;
				return { skeleton, copy: trial, diagnostics };
			},
		};
	});
}
