import { messageOf } from '../../../extensions/diagnostics/rig-error.js';
import { getOrCreate } from '../../../extensions/util/collections.js';
import type { Compared, ListedFile, Listing, Outfit, Shown } from '../shared/protocol.js';
import { call } from './api.js';
import { Choice } from './choice.js';
import { Figure } from './scene/figure.js';

const POLL_MILLISECONDS = 600;

const describeUndrawable = (cause: unknown) => `The page cannot draw the model: ${messageOf(cause)}`;

/** The page's side of the talk with the server: which model is wanted, and the last one that came. */
export class Session extends EventTarget {
	listing?: Listing;
	model?: number;
	/** Shows the files merged, without the rest of `build`. */
	isRaw = false;
	shown?: Shown;
	compared?: Compared;
	/** The model, or A and B of a comparison. */
	figures: Figure[] = [];
	/** The model that `figures` and `shown` are of. */
	loadedModel?: number;
	isLoading = true;
	/** What went wrong between the server and the page. */
	failure?: string;
	/** What the page has to say about the URL that it was opened at. */
	notes: string[] = [];
	private readonly choices = new Map<number | undefined, Choice>();
	private isModelSettled = false;
	private isFetching = false;
	private isStale = false;
	private isCut = false;
	private key = '';

	get choice(): Choice {
		return this.choiceFor(this.loadedModel);
	}

	/** Also those that are gone. */
	get files(): ListedFile[] {
		return this.listing ? [...this.listing.files, ...this.listing.gone] : [];
	}

	get outfit(): Outfit {
		const { switched, hide, limit } = this.choiceFor(this.model);
		return { model: this.model ?? -1, switched, hide, limit };
	}

	/** What could not be put on is not in the picture or the command line, so no command gets it. */
	get wornOutfit(): Outfit {
		const failed = this.shown?.wardrobe.filter(({ error }) => error).map(({ id }) => [id, false]) ?? [];
		return { ...this.outfit, switched: { ...this.outfit.switched, ...Object.fromEntries(failed) } };
	}

	choiceFor(model: number | undefined): Choice {
		return getOrCreate(this.choices, model, () => new Choice());
	}

	fileOf(id: number | undefined): ListedFile | undefined {
		return this.files.find((file) => file.id === id);
	}

	/** From now on the model stays, whichever files come and go. */
	settleOn(model: number): void {
		[this.model, this.isModelSettled] = [model, true];
	}

	open(model: number): void {
		this.settleOn(model);
		this.notes = [];
		void this.reload();
	}

	/** Asks for the list of files for as long as the page lives, and reloads when it changes. */
	async watch(): Promise<never> {
		for (;;) {
			const start = performance.now();
			try {
				this.take((await call('list', {})).report);
			} catch (error) {
				if (!this.isCut) this.finish(messageOf(error));
				this.isCut = true;
			}
			// A large folder is looked at less often.
			const pause = Math.min(5 * POLL_MILLISECONDS, POLL_MILLISECONDS + 4 * (performance.now() - start));
			await new Promise((resolve) => setTimeout(resolve, pause));
		}
	}

	/** One request is out at a time. What is chosen meanwhile is asked for next. */
	async reload(): Promise<void> {
		this.isStale = true;
		if (this.isFetching) return;
		[this.isFetching, this.isLoading] = [true, true];
		this.dispatchEvent(new Event('loading'));
		let failure: string | undefined;
		while (this.isStale) {
			this.isStale = false;
			failure = await this.fetchModels().then(() => undefined, messageOf);
		}
		this.isFetching = false;
		this.finish(failure);
	}

	/** Drops figures that were loaded but cannot be shown. The next reload makes them again. */
	discardFigures(cause: unknown): void {
		for (const figure of this.figures) figure.dispose();
		[this.figures, this.key, this.failure] = [[], '', describeUndrawable(cause)];
	}

	private take(listing: Listing): void {
		if (this.listing && this.listing.run !== listing.run) location.reload();
		const hasChanged = this.isCut || listing.revision !== this.listing?.revision;
		[this.listing, this.isCut] = [listing, false];
		if (!this.isModelSettled) this.model = listing.first;
		// A file that cannot be read may turn out to be the one that the others are for.
		this.isModelSettled ||= listing.files.every(({ error }) => !error);
		this.dispatchEvent(new Event('listed'));
		if (hasChanged) void this.reload();
	}

	private async fetchModels(): Promise<void> {
		const { model } = this;
		const { report, models } = await (this.listing?.isComparing
			? call('compare', {})
			: call('show', { ...this.outfit, isRaw: this.isRaw }));
		if (this.isStale) return;
		const loading = report.key === this.key ? Promise.resolve(this.figures) : Promise.all(models.map(Figure.load));
		const figures = await loading.catch(() => []);
		for (const old of this.figures) if (old !== figures[this.figures.indexOf(old)]) old.dispose();
		[this.figures, this.loadedModel, this.key] = [figures, model, figures.length > 0 ? report.key : ''];
		if ('wardrobe' in report) this.takeShown(report);
		else this.compared = report;
		await loading.catch((cause) => {
			throw new Error(describeUndrawable(cause), { cause });
		});
	}

	/** What is worn at first counts as chosen, so that no change in the folder puts a file on or takes one off. */
	private takeShown(shown: Shown): void {
		this.shown = shown;
		for (const { id, isWorn } of shown.wardrobe) this.choice.switched[id] ??= isWorn;
	}

	private finish(failure: string | undefined): void {
		[this.failure, this.isLoading] = [failure, this.isFetching];
		this.dispatchEvent(new Event('loaded'));
	}
}
