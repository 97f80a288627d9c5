// What each edit of a skeleton did.
import { pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import { describeOutcome } from '../../transforms/measure/gate.js';
import type { ApplyTransformsReport } from '../../transforms/skeleton/apply/options.js';
import type { PruneJointsReport } from '../../transforms/skeleton/prune/options.js';
import type { RenameJointsReport } from '../../transforms/skeleton/rename/rename-joints.js';
import type { SetRestPoseReport } from '../../transforms/skeleton/rest/options.js';

export function summariseApply(report: ApplyTransformsReport): string {
	const { applied, scale, turn, nodesChanged, meshesChanged, skinsChanged, channelsChanged, deviation } = report;
	const causes = [
		applied.length > 0 && `applied ${quoteAll(applied)}`,
		scale !== 1 && `scaled by ${scale}`,
		turn !== 0 && `turned by ${turn}°`,
	].filter(Boolean);
	const changes = [
		nodesChanged > 0 && pluralize(nodesChanged, 'node'),
		meshesChanged > 0 && pluralize(meshesChanged, 'mesh', 'meshes'),
		skinsChanged > 0 && pluralize(skinsChanged, 'skin'),
		channelsChanged > 0 && pluralize(channelsChanged, 'channel'),
	].filter(Boolean);
	if (changes.length === 0) return 'skeleton: nothing to apply';
	return `skeleton: ${[causes.join(', '), `changed ${changes.join(', ')}`, describeOutcome(deviation)].filter(Boolean).join('; ')}`;
}

export function summarisePrune(report: PruneJointsReport): string {
	const { jointsBefore, jointsAfter, removed, demoted, verticesReweighted, bonesUnmeasured, deviation } = report;
	if (removed.length + demoted.length === 0) return `skeleton: nothing to prune, ${pluralize(jointsAfter, 'joint')}`;
	const exceedsCount = jointsBefore > 0 && removed.length > jointsBefore - jointsAfter;
	const details = [
		jointsBefore > 0 && `${jointsAfter} of ${pluralize(jointsBefore, 'joint')} left`,
		removed.length > 0 && `removed ${quoteAll(removed)}${exceedsCount ? ', counting bones that were in no skin' : ''}`,
		verticesReweighted > 0 && `${pluralize(verticesReweighted, 'vertex', 'vertices')} reweighted`,
		(deviation || bonesUnmeasured === 0) && describeOutcome(deviation),
		bonesUnmeasured > 0 && `not measured for ${pluralize(bonesUnmeasured, 'bone')} without a mesh`,
	];
	return `skeleton: ${details.filter(Boolean).join('; ')}`;
}

function listUnmatched(names: readonly string[]): string {
	const named = names.filter(Boolean);
	const nameless = names.length - named.length;
	const parts = [named.length > 0 && quoteAll(named), nameless > 0 && pluralize(nameless, 'unnamed joint')];
	return parts.filter(Boolean).join(' and ');
}

export function summariseRename({ renamed, unmatched }: RenameJointsReport): string[] {
	return [
		`skeleton: ${renamed.length > 0 ? `${pluralize(renamed.length, 'node')} renamed; exact` : 'no name changes'}`,
		...renamed.map(({ node, from, to }) => `  ${from ? quote(from) : `node ${node}`} -> ${quote(to)}`),
		...(unmatched.length > 0 ? [`skeleton: the convention has no name for ${listUnmatched(unmatched)}`] : []),
	];
}

export function summariseRest({ pose, nodesPosed, tracksAdded, deviation }: SetRestPoseReport): string {
	const name = { t: 'a T-pose', a: 'an A-pose', bind: 'the bind pose' }[pose];
	if (nodesPosed === 0) return `skeleton: nothing to move for ${name}`;
	const held = tracksAdded > 0 ? `; added ${pluralize(tracksAdded, 'constant channel')}` : '';
	return `skeleton: moved ${pluralize(nodesPosed, 'node')} into ${name}${held}; ${describeOutcome(deviation)}`;
}
