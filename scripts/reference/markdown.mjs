/** The first line of every generated page. */
export const NOTICE = '<!-- Written by `npm run generate` from the source. Do not edit. -->';

const escapeCell = (text) => text.replaceAll('|', '\\|');

export function table(header, rows) {
	const line = (cells) => `| ${cells.map(escapeCell).join(' | ')} |`;
	return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

export const code = (text) => `\`${text}\``;

/** Joins headings, paragraphs and tables. Those that are falsy are left out. */
export function page(blocks) {
	return `${[NOTICE, ...blocks].filter(Boolean).join('\n\n')}\n`;
}
