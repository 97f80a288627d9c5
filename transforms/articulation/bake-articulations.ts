// Bakes articulations. The stage values are settled first: the initial ones, then those that are given, then the aims.
// A timeline is sampled into a clip. Each other articulation is folded into its nodes and removed, or with `keep` is
// put back below stages that undo the baked pose.
import type { Document, Transform } from '@gltf-transform/core';
import { AGI_ARTICULATIONS, type Articulation } from '../../extensions/agi-articulations/properties.js';
import { logDiagnostic, warn } from '../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { findExtension } from '../../extensions/property/definitions.js';
import { NamePool, quote } from '../../extensions/util/text.js';
import { aBoolean, aString, listOf, type OptionSchemas, recordOf } from '../base/options.js';
import { type Diagnosed, defineTransform, type Outcome, type Reporting } from '../base/transform.js';
import type { Work } from '../base/work.js';
import { isJoint, NodeMaker } from '../edit/nodes.js';
import { listMotions } from '../rig/stages.js';
import { checkKeepStrict, keepStrict } from '../skin/strict-skins.js';
import { Aimer, type AimResult, type AimTarget, anAimTarget, listAimStages } from './aim-articulation.js';
import { bakeNode, disposeArticulation } from './bake-node.js';
import { type ArticulationValues, Catalogue, someValues } from './catalogue.js';
import { bakeLive, checkUndoable, isUndo, undoAbove } from './keep-live.js';
import { aTimeline, type Timeline, TimelinePlayer } from './timeline.js';
import { TimelineClip, type TimelineReport } from './timeline-clip.js';

/** An aim that ends further off than this is warned of. */
const ON_TARGET_DEGREES = 0.1;

export interface BakeArticulationsOptions extends Reporting<BakeArticulationsReport> {
	/** Stage values, keyed by `Articulation.Stage`. A stage with no value is baked at its initial value. */
	values?: ArticulationValues;
	/** Targets for pointing vectors, by the name of the articulation. */
	aim?: Record<string, AimTarget>;
	/** Bakes only these articulations, and leaves the rest as they are. */
	only?: string[];
	/** Keeps the baked articulations working, for viewers that apply them. */
	keep?: boolean;
	/** Also adds a clip that plays these values and targets. */
	timeline?: Timeline;
}

export const BAKE_OPTIONS = {
	values: someValues,
	aim: recordOf(anAimTarget),
	only: listOf(aString),
	keep: aBoolean,
	timeline: aTimeline,
} satisfies OptionSchemas<BakeArticulationsOptions>;

export interface BakeArticulationsReport extends Diagnosed {
	/** The names of the baked articulations. */
	articulations: string[];
	/** The baked value of each of their stages. */
	values: ArticulationValues;
	/** The result for each articulation that was aimed. */
	aims: AimResult[];
	/** The number of nodes that articulations were baked into. */
	nodesBaked: number;
	/** The number of child nodes that were added, where a node's own transform could not hold the result. */
	nodesAdded: number;
	/** The clip that was made from the timeline, or null if none was given. */
	timeline: TimelineReport | null;
}

/**
 * Bakes `AGI_articulations` values into the nodes, so that any viewer shows them. It is exact: where a node is
 * animated, or the result would have shear, the stages go into new child nodes. Attach points are kept.
 *
 * @example
 * ```ts
 * await document.transform(bakeArticulations({ values: { 'Wheels.Drive': 45 }, aim: { Dish: [0, 100, 40] } }));
 * ```
 */
export function bakeArticulations(options: BakeArticulationsOptions = {}): Transform {
	return defineTransform('bakeArticulations', BAKE_OPTIONS, options, bake);
}

function* bake(document: Document, options: BakeArticulationsOptions): Work<Outcome<BakeArticulationsReport>> {
	if (options.keep && options.timeline) {
		throw new RigError(
			'USAGE',
			phrase`${option('keep')} cannot be combined with ${option('timeline')}: articulations cannot stay live on nodes that a timeline animates.`,
		);
	}
	const catalogue = new Catalogue(document);
	const values = catalogue.resolve(options.values);
	const aimer = new Aimer(catalogue);
	const aims = Object.entries(options.aim ?? {}).map(([name, target]) => aimer.aimAt(name, target));
	const aimResults = aimer.solve(aims, values);
	const player = options.timeline && new TimelinePlayer(catalogue, options.timeline, aims);
	const clip = player && new TimelineClip(catalogue, player, values);
	const given = Object.keys(options.values ?? {}).map((key) => catalogue.findStage(key));
	const chosen = choose(catalogue, options, [
		...given.map((each) => each.articulation),
		...aims.map((aim) => aim.articulation),
		...(clip?.articulations ?? []),
	]);
	if (options.keep) for (const articulation of chosen) checkUndoable(catalogue, articulation, values);

	const stages = catalogue.stages.filter(({ articulation }) => chosen.includes(articulation));
	for (const warning of stages.flatMap(({ key }) => catalogue.clamped.get(key) ?? [])) logDiagnostic(document, warning);
	for (const { key, articulation, stage } of given) {
		const isAimed =
			aims.some((aim) => aim.articulation === articulation) && listAimStages(articulation).includes(stage);
		if (isAimed)
			warn(document, 'STAGE_SET_AND_AIMED', `${quote(key)} is both set and aimed. The aim is used.`, {
				option: 'values',
			});
	}
	for (const [name, degrees] of player?.degreesLeft ?? aimer.listMisses(aims, aimResults)) {
		if (degrees > ON_TARGET_DEGREES)
			warn(
				document,
				'AIM_OUT_OF_REACH',
				`${quote(name)} cannot reach its target, and points ${degrees.toFixed(2)}° off it.`,
			);
	}

	const nodes = chosen.flatMap((articulation) => catalogue.nodesOf(articulation));
	const movesJoints = nodes.some(isJoint);
	if (movesJoints) yield* checkKeepStrict(document);
	const maker = new NodeMaker(document);
	const report = {
		articulations: chosen.map((articulation) => articulation.getName()),
		values: Object.fromEntries(stages.map(({ key, stage }) => [key, values.get(stage) ?? 0])),
		aims: aimResults,
		nodesBaked: nodes.length,
		timeline: clip?.apply(document, maker, options.timeline?.name || 'timeline') ?? null,
	};
	const names = new NamePool(catalogue.articulations.map((articulation) => articulation.getName()));
	for (const articulation of chosen) {
		const users = clip?.articulations.has(articulation) ? [] : catalogue.nodesOf(articulation);
		if (options.keep) bakeLive(maker, names, articulation, users, values);
		else {
			for (const node of users) bakeNode(maker, node, listMotions(articulation, values));
			disposeArticulation(articulation);
		}
	}
	const [jump] = report.timeline?.jumps ?? [];
	if (jump !== undefined) {
		const text = `An aim jumps at ${jump.toFixed(3)} s, for example from one limit to the other, so the clip jumps too.`;
		warn(document, 'AIM_JUMPS', text, { option: 'timeline' });
	}

	const nodesAdded = document.getRoot().listNodes().length - catalogue.rig.nodes.length;
	if (movesJoints && nodesAdded > 0) yield* keepStrict(document);
	repairExtension(document, catalogue, chosen, options.keep);
	return { ...report, nodesAdded };
}

/** `named` are the articulations that the options give values or targets to. */
function choose(catalogue: Catalogue, { only, keep }: BakeArticulationsOptions, named: Articulation[]): Articulation[] {
	const wanted = new Set(only?.length ? only.map((name) => catalogue.findArticulation(name)) : catalogue.articulations);
	const stray = named.find((articulation) => !wanted.has(articulation));
	if (stray) {
		throw new RigError(
			'USAGE',
			phrase`${quote(stray.getName())} is given a value or a target, but ${option('only')} leaves it out.`,
		);
	}
	// The pose that an earlier `keep` baked goes with the articulation that it was baked from.
	const undos = new Set([...wanted].flatMap((articulation) => catalogue.nodesOf(articulation).map(undoAbove)));
	return catalogue.articulations.filter((each) =>
		keep ? wanted.has(each) && !isUndo(each) : wanted.has(each) || undos.has(each),
	);
}

function repairExtension(document: Document, catalogue: Catalogue, chosen: Articulation[], keep = false): void {
	const extension = findExtension(document, AGI_ARTICULATIONS);
	const unbaked = catalogue.articulations.filter(
		(articulation) => !chosen.includes(articulation) && !isUndo(articulation),
	);
	if (unbaked.length === 0) extension?.setRequired(false);
	const hasExtras = Object.keys(document.getRoot().getExtension(AGI_ARTICULATIONS)?.getExtras() ?? {}).length > 0;
	const saysMore = document
		.getRoot()
		.listNodes()
		.some((node) => node.getExtension(AGI_ARTICULATIONS));
	if (!keep && unbaked.length === 0 && !hasExtras && !saysMore) extension?.dispose();
}
