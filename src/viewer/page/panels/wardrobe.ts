import { pluralize } from '../../../../extensions/util/text.js';
import type { Garment } from '../../shared/protocol.js';
import { HIDE_MODES } from '../choice.js';
import { button, type Child, checkbox, dropdown, heading, labelled, paragraph, type Slider, slider } from '../dom.js';
import type { Poser } from '../poser.js';
import type { Studio } from '../studio.js';
import type { Panel } from './panel.js';

const MOST_PARTS = 5;

function describeParts(names: readonly string[]): string {
	if (names.includes('')) return `Hides ${pluralize(names.length, 'body part')}`;
	const rest = names.length - MOST_PARTS;
	return `Hides ${names.slice(0, MOST_PARTS).join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`;
}

/** Content files to switch on and off, and a slider for each name of a morph target. */
export class WardrobePanel implements Panel {
	private sliders = new Map<string, Slider>();

	constructor(private readonly studio: Studio) {}

	get title(): string {
		return this.garments.length > 0 ? 'Wardrobe' : 'Morphs';
	}

	private get garments(): Garment[] {
		return this.studio.session.shown?.wardrobe ?? [];
	}

	isUseful(): boolean {
		const { session, poser } = this.studio;
		return session.shown !== undefined && this.garments.length + (poser?.morphs.size ?? 0) > 0;
	}

	build(): Child[] {
		const { poser } = this.studio;
		this.sliders.clear();
		return [...(this.garments.length > 0 ? this.buildGarments() : []), ...(poser ? this.buildMorphs(poser) : [])];
	}

	refresh(): void {
		for (const [name, control] of this.sliders) control.show(this.studio.poser?.weightOf(name) ?? 0);
	}

	private buildGarments(): Child[] {
		const { session } = this.studio;
		const { choice } = session;
		const wear = (garments: Garment[], isWorn: boolean) => {
			for (const { id } of garments) choice.switched[id] = isWorn;
			void session.reload();
		};
		const hide = dropdown('Covered parts', HIDE_MODES, choice.hide, (mode) => {
			choice.hide = mode;
			void session.reload();
		});
		return [
			heading(
				'Content files',
				button('Take all off', () => wear(this.garments, false), { className: 'small' }),
			),
			...this.garments.flatMap((garment) => {
				const { id, isWorn, hides, mounts, error } = garment;
				const box = checkbox(session.fileOf(id)?.label ?? '', isWorn, (isOn) => wear([garment], isOn));
				if (error) return [box.row, Object.assign(paragraph('detail error', 'Cannot be worn'), { title: error })];
				if (mounts) return [box.row, paragraph('detail dim', `Attached to ${mounts.join(', ')}`)];
				return [box.row, hides.length > 0 && paragraph('detail dim', describeParts(hides))];
			}),
			this.garments.some(({ hides }) => hides.length > 0) && labelled(hide),
		];
	}

	private buildMorphs({ morphs, choice }: Poser): Child[] {
		for (const name of morphs.keys()) {
			const onChange = (value: number) => {
				choice.morphs.set(name, value);
				this.studio.choose();
			};
			this.sliders.set(name, slider({ text: name, label: name, least: 0, most: 1, onChange }));
		}
		const reset = () => {
			choice.morphs.clear();
			this.studio.choose();
		};
		return [
			morphs.size > 0 && heading('Morph targets', button('Reset', reset, { className: 'small' })),
			...[...this.sliders.values()].map(({ row }) => row),
		];
	}
}
