/** One piece of the page's state. It goes by names, since `restore` is called before any model is loaded. */
export interface Entry {
	/** Gives undefined, or no texts, to be left out of the address. */
	save(): string | readonly string[] | undefined;
	/** Is called once, if the address has the key, with each of its texts. They may have been edited by hand. */
	restore(...texts: string[]): void;
}

/** These mean nothing special in a value, and read better as they are. */
const NEEDLESS_ESCAPES = /%(2C|2F|3A|3D)/g;

/** The numbers of a text such as `1,2.5,-3`, if it has that many and all are finite. */
export function parseNumbers(text: string, count: number): number[] | undefined {
	const numbers = text.split(',').map((part) => (part.trim() ? Number(part) : Number.NaN));
	return numbers.length === count && numbers.every(Number.isFinite) ? numbers : undefined;
}

/**
 * The user's choices as the fragment of the page's address, so that they outlast a reload. Each part of the page
 * registers its own keys when it is constructed, and need not say when they change.
 *
 * @example
 * ```ts
 * studio.address.keepField('colour', this, 'mode', ['weight', 'count']);
 * studio.address.keep('mesh', { save: () => this.meshName, restore: (name) => this.isolate(name) });
 * ```
 */
export class Address {
	private readonly entries = new Map<string, Entry>();

	/** Without its `#`. */
	get fragment(): string {
		const pairs = [...this.entries].flatMap(([key, entry]) => [entry.save() ?? []].flat().map((text) => [key, text]));
		return String(new URLSearchParams(pairs)).replace(NEEDLESS_ESCAPES, decodeURIComponent);
	}

	/** Entries are restored in the order in which they were added. */
	keep(key: string, entry: Entry): void {
		if (this.entries.has(key)) throw new Error(`The address already has the key "${key}".`);
		this.entries.set(key, entry);
	}

	/** Keeps a public field that has one of a few values. The first is the default, which the address leaves out. */
	keepField<Owner, Field extends keyof Owner>(
		key: string,
		owner: Owner | (() => Owner),
		field: Field,
		values: readonly Owner[Field][],
	): void {
		const current = () => (owner instanceof Function ? owner() : owner);
		this.keep(key, {
			save: () => (current()[field] === values[0] ? undefined : String(current()[field])),
			restore(text) {
				current()[field] = values.find((value) => String(value) === text) ?? values[0];
			},
		});
	}

	/** Keeps numbers by name, each as `NAME=NUMBER`. */
	keepNumbers(key: string, numbers: () => Map<string, number>): void {
		this.keep(key, {
			save: () => [...numbers()].map((pair) => pair.join('=')),
			restore(...texts) {
				for (const text of texts) {
					const split = text.lastIndexOf('=');
					const parsed = parseNumbers(text.slice(split + 1), 1);
					if (split > 0 && parsed) numbers().set(text.slice(0, split), parsed[0]);
				}
			},
		});
	}

	/** Keys that no entry has are ignored. */
	restore(fragment: string): void {
		const given = new URLSearchParams(fragment);
		for (const [key, entry] of this.entries) if (given.has(key)) entry.restore(...given.getAll(key));
	}
}
