// The reference of the library, which TypeDoc makes from the built declaration files.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Application, ReflectionKind } from 'typedoc';
import { load as loadMarkdown } from 'typedoc-plugin-markdown';
import { load as loadMissingExports } from 'typedoc-plugin-missing-exports';
import { findGaps } from './library-gaps.mjs';
import { isUnexported, loadLayout, UNEXPORTED } from './library-layout.mjs';
import { PAGES } from './library-pages.mjs';
import { code, page, table } from './markdown.mjs';

const CONFIG = fileURLToPath(new URL('tsconfig.json', import.meta.url));
const ENTRY_POINTS = JSON.parse(readFileSync(CONFIG, 'utf8')).files.map((path) => join(CONFIG, '..', path));
const VALUES = ReflectionKind.Function | ReflectionKind.Class | ReflectionKind.Variable;

const OPTIONS = {
	plugin: [loadMarkdown, loadMissingExports, loadLayout],
	tsconfig: CONFIG,
	entryPoints: ENTRY_POINTS,
	logLevel: 'Warn',
	readme: 'none',
	disableSources: true,
	skipErrorChecking: true,
	excludeExternals: true,
	excludeInternal: true,
	excludeProtected: true,
	sort: ['alphabetical'],
	groupOrder: [
		'Functions',
		'Classes',
		'Variables',
		'Interfaces',
		'Type Aliases',
		'Constructors',
		'Properties',
		'*',
		UNEXPORTED,
	],
	router: 'module',
	useCodeBlocks: true,
	expandParameters: true,
	expandObjects: true,
	hidePageHeader: true,
	hidePageTitle: true,
	hideBreadcrumbs: true,
	parametersFormat: 'table',
	classPropertiesFormat: 'table',
	interfacePropertiesFormat: 'table',
	typeAliasPropertiesFormat: 'table',
	typeDeclarationFormat: 'table',
	propertyMembersFormat: 'table',
	tableColumnSettings: { hideInherited: true, hideOverrides: true, hideModifiers: true, hideSources: true },
};

function writeIndex(project) {
	const linksOf = (name) =>
		project
			.getChildByName([name])
			.children.filter((child) => child.kindOf(VALUES) && !isUnexported(child))
			.map((child) => `[${code(child.name)}](${name}.md#${child.name.toLowerCase()})`);
	return page([
		'# Library reference',
		'The package has four entries. [Pipelines](../../pipelines.md) explains how to use them.',
		table(
			['Entry', 'For', 'Exports'],
			[
				[code('gltf-rig'), 'Node', 'Everything on the first six pages below.'],
				[
					code('gltf-rig/web'),
					'Pages and workers',
					'The same, but without `checkRig` and `writeCatalog`, and with [its own readers](web.md).',
				],
				[code('gltf-rig/three'), 'three.js', '[The run time](three.md), `RigError` and `Diagnostic`.'],
				[code('gltf-rig/config'), 'The `gltf-transform` command line', '[The plugin](config.md).'],
			],
		),
		table(
			['Page', 'Functions, classes and constants'],
			PAGES.map(({ name, title }) => [`[${title}](${name}.md)`, linksOf(name).join(', ')]),
		),
		'`Document`, `Transform`, `Node` and the other types that have no link are those of glTF-Transform or three.js. ' +
			'To name a type that is not exported, index the type that uses it, as in `BuildRigReport["steps"]`.',
	]);
}

/** Resolves to the text of each page by its file name, and to what the source's comments lack. */
export async function writeLibrary() {
	const out = mkdtempSync(join(tmpdir(), 'gltf-rig-reference-'));
	try {
		const app = await Application.bootstrapWithPlugins({ ...OPTIONS, out }, []);
		const project = await app.convert();
		await app.generateOutputs(project);
		const pages = { 'README.md': writeIndex(project) };
		for (const { name, title, about } of PAGES) {
			// Nothing links to a property, and the numbers in their anchors would change with every new one.
			const body = readFileSync(join(out, `${name}.md`), 'utf8').replace(/<a id="property-[^"]*"><\/a> /g, '');
			pages[`${name}.md`] = page([`# ${title}`, `${about} Part of the [library reference](README.md).`, body.trim()]);
		}
		return { pages, gaps: findGaps(project) };
	} finally {
		rmSync(out, { recursive: true });
	}
}
