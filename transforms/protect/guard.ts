// Each guard disguises something so that the stock transforms leave it alone or treat it rightly, and returns the
// function that lifts the disguise. A guarded document is not valid glTF, and must never be written.
import { type Document, type IProperty, type Property, RefList } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { type PropertyKind, RigProperty } from '../../extensions/property/rig-property.js';
import type { Reference } from './references.js';

export interface GuardedStep {
	/** The transform's name. A disguise that would hinder other transforms is put on only for those that need it. */
	name: string;
	references: readonly Reference[];
}

export type Guard = (document: Document, step: GuardedStep) => () => void;

export const NOTHING_TO_LIFT = (): void => {};

/** Whatever compresses or resizes images passes over a type that it does not know. */
export const PRIVATE_MIME_TYPE = 'application/x-gltf-rig-guarded';

/** The image tools warn of a reference to a texture that does not say which channels it reads. */
export const ALL_CHANNELS = 0x1111;

/** An owner, which is all that keeps `prune` from a property. */
export class Holder extends RigProperty<IProperty & { held: RefList<Property> }> {
	protected kind(): PropertyKind {
		return { extensionName: '', propertyType: 'Holder', parentTypes: [] };
	}
	protected ownDefaults(): { held: RefList<Property> } {
		return { held: new RefList<Property>() };
	}

	static of(document: Document, properties: Iterable<Property>, attributes?: Record<string, unknown>): Holder {
		const holder = new Holder(document.getGraph());
		for (const property of properties) holder.addRef('held', property, attributes);
		return holder;
	}
}

/** For harm that a guard prevents only if it knows the transform by its name, which a wrapper hides. */
export function warnUnguarded(document: Document, harm: string, transform: string): void {
	warn(
		document,
		'TRANSFORM_UNGUARDED',
		`${harm}. To prevent that, pass ${transform} directly to protect, not wrapped in another function.`,
	);
}
