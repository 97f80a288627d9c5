import { Extension, type WriterContext } from '@gltf-transform/core';
import { warn } from '../diagnostics/diagnostic.js';
import { phrase, step } from '../diagnostics/phrase.js';
import { findRuleBreaches } from './rules.js';

export const KHR_SKIN_STRICT = 'KHR_skin_strict';

/**
 * `KHR_skin_strict`: a tag that promises one connected, unshared tree of plain joints to each skin. It is written
 * only while that is true, and never as required. `strictSkins` makes it true and adds it.
 *
 * @example
 * ```ts
 * document.createExtension(KHRSkinStrict);
 * await io.write('tagged.glb', document); // Warns and leaves the tag out if a rule is broken.
 * ```
 */
export class KHRSkinStrict extends Extension {
	static override readonly EXTENSION_NAME = KHR_SKIN_STRICT;
	override readonly extensionName = KHR_SKIN_STRICT;

	/** @hidden */
	read(): this {
		return this;
	}

	/** @hidden */
	write({ jsonDoc: { json }, logger }: WriterContext): this {
		const isOther = (name: string) => name !== KHR_SKIN_STRICT;
		json.extensionsRequired = json.extensionsRequired?.filter(isOther);
		const [breach] = findRuleBreaches(json);
		if (breach) {
			json.extensionsUsed = json.extensionsUsed?.filter(isOther);
			const finding = `${KHR_SKIN_STRICT} is not written, because a skin breaks its rules (${breach.pointer}: ${breach.message})`;
			warn(logger, 'STRICT_TAG_DROPPED', phrase`${finding} Run ${step('strictSkins')} to restore it.`);
		}
		return this;
	}
}
