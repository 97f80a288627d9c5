import type { Answer, TriedOut } from '../../shared/protocol.js';
import { Figure } from '../scene/figure.js';

/** What a panel's command gave. While it is presented, it takes the model's place in the picture and in the export. */
export class Tryout {
	/** Throws the command's error, if it failed. */
	static async load({ report, models }: Answer<'tryout'>): Promise<Tryout> {
		if (!report.places) throw new Error(report.error);
		const { shown, beside, output } = report.places;
		return new Tryout(
			report,
			await Figure.load(models[shown]),
			beside === undefined ? undefined : await Figure.load(models[beside]),
			output === undefined ? undefined : models[output],
		);
	}

	private constructor(
		readonly report: TriedOut,
		readonly figure: Figure,
		/** The input that the figure was made from. */
		readonly beside: Figure | undefined,
		/** The file that the command line writes. */
		readonly output: Uint8Array<ArrayBuffer> | undefined,
	) {}

	dispose(): void {
		this.figure.dispose();
		this.beside?.dispose();
	}
}
