/**
 * A label for each name, by which a clip or a node is found again in a file that has changed. The second of one name
 * is `Name (2)`, and those without a name are `(1)`, `(2)` and so on.
 */
export function labelEach(names: readonly string[]): string[] {
	const counts = new Map<string, number>();
	return names.map((name) => {
		const count = (counts.get(name) ?? 0) + 1;
		counts.set(name, count);
		return name && count === 1 ? name : `${name} (${count})`.trimStart();
	});
}
