import type { vec3 } from '@gltf-transform/core';
import { quote } from '../../../../extensions/util/text.js';
import { HIDE_MODES, LIMITS } from '../choice.js';
import type { Session } from '../session.js';
import { type Address, parseNumbers } from './address.js';

/** Keeps which model is open, and what is chosen for it. Files go by their labels, as ids last only for one run. */
export function keepSession(address: Address, session: Session): void {
	const choice = () => session.choiceFor(session.model);
	const idOf = (label: string) => {
		// A label grows by a folder when a namesake appears, and shrinks when that goes.
		const isAlike = (other: string) => other.endsWith(`/${label}`) || label.endsWith(`/${other}`);
		const file =
			session.files.find((each) => each.label === label) ?? session.files.find((each) => isAlike(each.label));
		if (!file) session.notes.push(`The URL names ${quote(label)}, which is not among the files.`);
		return file?.id;
	};
	address.keep('model', {
		save: () => (session.listing?.isComparing ? undefined : session.fileOf(session.model)?.label),
		restore(label) {
			const model = idOf(label);
			if (model !== undefined) session.settleOn(model);
		},
	});
	address.keep('wear', {
		save() {
			const switches = Object.entries(choice().switched);
			const worn = switches.flatMap(([id, isWorn]) => (isWorn && session.fileOf(Number(id))?.label) || []);
			// An empty text stands for wearing nothing, which is not the same as wearing the default.
			return worn.length === 0 && switches.length > 0 ? '' : worn;
		},
		restore(...labels) {
			const worn = labels.filter(Boolean).map(idOf);
			// A file that cannot be read may never have been offered, so it has not been declined.
			for (const { id, error } of session.files)
				if (worn.includes(id) || !error) choice().switched[id] = worn.includes(id);
		},
	});
	const hideModes = HIDE_MODES.map(([mode]) => mode);
	address.keepField('hide', choice, 'hide', hideModes);
	address.keepField('limit', choice, 'limit', LIMITS);
	address.keepField('raw', session, 'isRaw', [false, true]);
	address.keepNumbers('morph', () => choice().morphs);
	address.keepNumbers('set', () => choice().values);
	address.keep('aim', {
		save: () => [...choice().aimed],
		restore(...names) {
			for (const name of names) choice().aimed.add(name);
		},
	});
	address.keep('target', {
		save: () => choice().target?.join(),
		restore(text) {
			choice().target = parseNumbers(text, 3) as vec3 | undefined;
		},
	});
}
