// Writes the files that are made from the source: the JSON schemas and docs/reference. Run `npm run generate` after a
// change to an option, a code, a help text or an export. A test fails until then.
import { writeFileSync } from 'node:fs';
import { CATALOG } from '../dist/src/catalog/format.js';
import { MANIFEST_OPTIONS } from '../dist/src/wardrobe/manifest-options.js';
import { defineCatalogSchema } from './catalog-schema.mjs';
import { writeCodes } from './reference/codes.mjs';
import { writeCommands } from './reference/commands.mjs';
import { writeLibrary } from './reference/library.mjs';
import { defineWardrobeSchema } from './wardrobe-schema.mjs';

const schema = defineWardrobeSchema(MANIFEST_OPTIONS);
writeFileSync('schemas/wardrobe.schema.json', `${JSON.stringify(schema, null, '\t')}\n`);
writeFileSync('schemas/catalog.schema.json', `${JSON.stringify(defineCatalogSchema(CATALOG), null, '\t')}\n`);
writeFileSync('docs/reference/codes.md', writeCodes());
writeFileSync('docs/reference/commands.md', writeCommands());

const { pages, gaps } = await writeLibrary();
for (const [name, text] of Object.entries(pages)) writeFileSync(`docs/reference/library/${name}`, text);
for (const gap of gaps) console.warn(gap);
