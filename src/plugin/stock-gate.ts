// Holds what a stock command writes against what it read. Draco and meshopt round as they are written, so the output is
// encoded and decoded first.
import { type Document, Logger } from '@gltf-transform/core';
import { option, phrase } from '../../extensions/diagnostics/phrase.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { copyOfDocument } from '../../transforms/base/copy.js';
import { finish } from '../../transforms/base/work.js';
import { compareSnapshots } from '../../transforms/measure/deviation.js';
import { describeOutcome, refuseDeviation } from '../../transforms/measure/gate.js';
import { RigSnapshot } from '../../transforms/rig/snapshot.js';
import { RigIO } from '../io/rig-io.js';

export class StockGate {
	private before?: RigSnapshot;

	constructor(private readonly maxDeviation: number) {}

	/** Of several inputs, the first counts. */
	noteInput(document: Document): void {
		this.before ??= new RigSnapshot(copyOfDocument(document));
	}

	async refuseOutput(document: Document): Promise<void> {
		if (!this.before)
			throw new RigError(
				'DEVIATION_UNMEASURED',
				phrase`the input is not a file, so ${option('maxDeviation')} cannot be checked.`,
			);
		const [own, logger] = [document.getLogger(), new Logger(Logger.Verbosity.SILENT)];
		const io = new RigIO({ logger });
		const bytes = await io.writeBinary(document.setLogger(logger)).finally(() => document.setLogger(own));
		const deviation = finish(compareSnapshots(this.before, RigSnapshot.sharing(await io.readBinary(bytes))));
		refuseDeviation(deviation, this.maxDeviation);
		own.info(`The output, compared with its input: ${describeOutcome(deviation)}.`);
	}
}
