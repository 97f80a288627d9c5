import type { IProperty, Nullable } from '@gltf-transform/core';
import type { JsonField, JsonObject } from '../json/json-field.js';
import { defineBlock, readExtras } from './definitions.js';
import { RigProperty } from './rig-property.js';

export interface IParametric extends IProperty {
	parameters: JsonObject;
}

/**
 * A property whose plain members are held as the file has them. So a default that is left out stays out, and a
 * member that a later draft adds is carried along.
 */
export abstract class Parametric<P extends object, T extends IParametric = IParametric> extends RigProperty<T> {
	/** The defaults of the members that refer to other properties. */
	protected references(): object {
		return {};
	}
	protected ownDefaults(): Omit<Nullable<T>, keyof IProperty> {
		return { parameters: {}, ...this.references() } as Omit<Nullable<T>, keyof IProperty>;
	}

	/** Returns a copy of the parameters, named as in the extension's schema. An absent one has the schema's default. */
	getParameters(): P {
		return structuredClone((this as Parametric<P>).get('parameters')) as P;
	}
	/** Replaces all the parameters. */
	setParameters(parameters: P): this {
		(this as Parametric<P>).set('parameters', structuredClone(parameters) as JsonObject);
		return this;
	}
}

/** Throws if the field has the wrong type. */
export type Check = (field: JsonField) => unknown;

export const aNumber: Check = (field) => field.number();
export const aString: Check = (field) => field.string();
export const aBoolean: Check = (field) => field.boolean();

export function numbers(length: number): Check {
	return (field) => field.numbers(length);
}

export function listOf(check: Check): Check {
	return (field) => field.items().map(check);
}

export function objectOf(members: Record<string, Check>, required: readonly string[] = []): Check {
	return (field) => {
		field.object();
		for (const [key, check] of Object.entries(members)) {
			if (field.get(key).exists || required.includes(key)) check(field.get(key));
		}
	};
}

/** Reads the name, the extras and every other member but `references`, which the caller reads. */
export function readParametric<T extends Parametric<object>>(
	property: T,
	field: JsonField,
	check: Check,
	references: readonly string[] = [],
): T {
	check(field);
	const { name, extras, ...members } = field.object();
	for (const key of references) delete members[key];
	return readExtras(property, field)
		.setName(field.get('name').optional()?.string() ?? '')
		.setParameters(members);
}

export function defineParametric(property: Parametric<object>, references: JsonObject = {}): JsonObject {
	const block = defineBlock(property, { name: property.getName() || undefined, ...references });
	return { ...property.getParameters(), ...block };
}
