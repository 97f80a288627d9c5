// Every relative link and image of the manual leads to a file, and to a heading in it where it names one.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Slugger from 'github-slugger';
import MarkdownIt from 'markdown-it';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { ROOT, save, scratch } from '../support/harness.js';

const markdown = new MarkdownIt({ html: true });

/** A page's link targets, and the anchors that GitHub gives it. */
function parsePage(path) {
	const blocks = markdown.parse(readFileSync(path, 'utf8'), {});
	const tokens = blocks.flatMap((block) => block.children ?? block);
	const html = tokens.flatMap(({ type, content }) => (type.startsWith('html_') ? content : [])).join('');
	const inHtml = (pattern) => [...html.matchAll(pattern)].map(([, value]) => value);
	const slugger = new Slugger();
	const headings = blocks
		.filter((_, index) => blocks[index - 1]?.type === 'heading_open')
		.map(({ children }) => slugger.slug(children.map(({ content }) => content).join('')));
	return {
		links: [
			...tokens.flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []),
			...inHtml(/ (?:href|src)="([^"]*)"/g),
		],
		anchors: [...headings, ...inHtml(/ id="([^"]*)"/g)],
	};
}

function findBrokenLinks(root, names) {
	const pages = new Map(names.map((name) => [join(root, name), parsePage(join(root, name))]));
	const resolves = (from, link) => {
		const [file, anchor] = link.split('#').map(decodeURIComponent);
		const path = file ? join(dirname(from), file) : from;
		return anchor ? pages.get(path)?.anchors.includes(anchor) : existsSync(path);
	};
	return names.flatMap((name) =>
		pages
			.get(join(root, name))
			.links.filter((link) => !/^[a-z]+:/.test(link) && !resolves(join(root, name), link))
			.map((link) => `${name}: ${link}`),
	);
}

it('finds a missing file, image or heading, and ignores code', () => {
	const folder = scratch()();
	save(join(folder, 'b.md'), '# The `check` command\n\n## Twice\n\n## Twice\n');
	save(
		join(folder, 'a.md'),
		'[ok](b.md#the-check-command) [ok](b.md#twice-1) `[code](x.md)` [bad](c.md) [bad](b.md#gone) [bad](#twice) ![bad](d.png)',
	);
	expect(findBrokenLinks(folder, ['a.md', 'b.md'])).toEqual([
		'a.md: c.md',
		'a.md: b.md#gone',
		'a.md: #twice',
		'a.md: d.png',
	]);
});

it('has no broken link', () => {
	const names = globSync(['README.md', 'docs/**/*.md', 'examples/**/*.md'], { cwd: ROOT, ignore: '**/node_modules' });
	expect(names).toContain('docs/reference/codes.md');
	expect(findBrokenLinks(ROOT, names)).toEqual([]);
});
