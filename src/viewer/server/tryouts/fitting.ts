import { outfitOfAvatar } from '../../../../transforms/fit/outfits.js';
import { PokeProbe } from '../../../../transforms/fit/poke-probe.js';
import { checkSpelled } from '../../../check/check-rig.js';
import type { Finding } from '../../../check/findings.js';
import { loadSharp } from '../../../io/importers.js';
import { spellForCommandLine } from '../../../messages/spelling.js';
import type { Fitted } from '../../shared/tryout.js';
import type { Inspection, Run } from './inspection.js';

const describe = ({ code, message }: Finding) => `${code}: ${message}`;

/** Runs `check --fit`. The page gets the spots that it measured, to measure them again in any pose. */
export async function inspectFit({ step, io, output }: Run): Promise<Inspection<Fitted>> {
	const { body, resourceRoots } = step.options;
	const [path] = step.inputs;
	const options = { fit: true, body, resourceRoots };
	const { findings, fit = null } = await checkSpelled(output ?? path, options, spellForCommandLine);
	const own = findings.find(({ code }) => code === 'POKE_THROUGH' || code === 'FIT_UNMEASURED');
	const document = await io.read(path);
	const outfit = fit && (await outfitOfAvatar(document, body, await loadSharp()));
	return {
		details: {
			fit,
			message: own?.message ?? 'The fit is not measured, since the check found errors in the file.',
			body: outfit?.bodyNodes.map((node) => node.getName()) ?? body ?? [],
			covered: outfit ? new PokeProbe(outfit).findCovered().covered : [],
		},
		shown: output ?? (await io.writeBinary(document)),
		summary: findings.filter(({ severity }) => severity === 'note').map(describe),
		warnings: findings.filter(({ severity }) => severity !== 'note').map(describe),
	};
}
