import { Matrix4, Vector3 } from 'three';
import { isAttachPoint } from '../../../../extensions/agi-articulations/articulations.js';
import type { Articulation } from '../../../../extensions/agi-articulations/properties.js';
import type { NamedStage } from '../../../../transforms/articulation/catalogue.js';
import { partOf } from '../../../../transforms/rig/stages.js';
import {
	button,
	type Child,
	checkbox,
	element,
	heading,
	numberField,
	paragraph,
	roundWithin,
	row,
	showNumber,
	slider,
} from '../dom.js';
import type { Poser } from '../poser.js';
import type { Markers } from '../scene/markers.js';
import type { Studio } from '../studio.js';
import type { Panel } from './panel.js';
import { TargetHandle } from './target.js';

const [TARGET_COLOUR, PLUMB_COLOUR] = [0xff5fb0, 0x8c93a3];
const UNITS = { rotation: '°', scale: '×', translation: '' };

/** A slider for each stage, the attach points, and a target that pointing parts follow. */
export class ArticulationsPanel implements Panel {
	readonly title = 'Articulations';
	private readonly handle: TargetHandle;
	/** Each brings one control up to date. */
	private updates: (() => void)[] = [];
	private attachPoints: number[] = [];

	constructor(private readonly studio: Studio) {
		const move = (to: Vector3) => this.moveTarget(to.toArray().map((part) => roundWithin(part, this.reach() / 10)));
		this.handle = new TargetHandle(studio.viewport, () => this.target(), move);
	}

	isUseful(): boolean {
		const { session, poser } = this.studio;
		if (!poser || !session.shown) return false;
		return poser.catalogue.stages.length > 0 || poser.catalogue.rig.nodes.some(isAttachPoint);
	}

	build(): Child[] {
		const poser = this.studio.poser as Poser;
		const { articulations, rig } = poser.catalogue;
		const reset = () => {
			poser.choice.values.clear();
			poser.choice.aimed.clear();
			this.studio.choose();
		};
		this.updates = [];
		if (poser.aimable.length === 0) this.close();
		this.attachPoints = rig.nodes.flatMap((node, index) => (isAttachPoint(node) ? index : []));
		return [
			...articulations.flatMap((articulation) => this.buildArticulation(poser, articulation)),
			articulations.length > 0 && row(button('Reset all stages', reset, { className: 'small' })),
			...(poser.aimable.length > 0 ? this.buildTarget(poser) : []),
			this.attachPoints.length > 0 && heading('Attach points'),
			...this.attachPoints.map((node) => this.buildAttachPoint(node)),
		];
	}

	refresh(): void {
		this.studio.repose();
	}

	posed(): void {
		for (const update of this.updates) update();
	}

	mark(markers: Markers): void {
		const { figure, poser, viewport, selected } = this.studio;
		if (!figure || !poser) return;
		for (const node of this.attachPoints)
			if (node !== selected) markers.frame(figure.pose.world(node), figure.nameOf(node));
		if (poser.aimable.length === 0) return;
		const target = this.target();
		this.handle.show();
		markers.line(target, target.clone().setY(viewport.floor), PLUMB_COLOUR);
		for (const articulation of poser.aimable) {
			const node = this.nodeOf(poser, articulation);
			const origin = figure.positionOf(node);
			const isAimed = poser.choice.aimed.has(articulation.getName());
			const ray = new Vector3(...(articulation.getPointingVector() ?? []))
				.transformDirection(new Matrix4().fromArray(figure.pose.world(node)))
				.multiplyScalar(isAimed ? origin.distanceTo(target) : this.reach() / 2);
			markers.line(origin, ray.add(origin), isAimed ? TARGET_COLOUR : PLUMB_COLOUR);
		}
	}

	close(): void {
		this.handle.hide();
	}

	private nodeOf({ catalogue }: Poser, articulation: Articulation): number {
		return catalogue.rig.indexOf(catalogue.nodesOf(articulation)[0]);
	}

	/** A length that suits the pointing parts: a vehicle is small in its scene. */
	private reach(): number {
		const { viewport } = this.studio;
		const { lens, controls } = viewport.camera;
		return Math.min(viewport.size, lens.position.distanceTo(controls.target)) / 3;
	}

	/** It starts where the first pointing part points, as far off as keeps it in the picture. */
	private target(): Vector3 {
		const { figure, poser, viewport } = this.studio;
		if (!figure || !poser?.aimable[0]) return new Vector3();
		if (poser.choice.target) return new Vector3(...poser.choice.target);
		const world = new Matrix4().fromArray(figure.pose.world(this.nodeOf(poser, poser.aimable[0])));
		const direction = new Vector3(...(poser.aimable[0].getPointingVector() ?? [])).transformDirection(world);
		const candidates = [1.5, 1, 0.6, 0.3].map((share) =>
			new Vector3().setFromMatrixPosition(world).addScaledVector(direction, share * this.reach()),
		);
		const isInPicture = (point: Vector3) => {
			const { x, y, z } = point.clone().project(viewport.camera.lens);
			return Math.max(Math.abs(x), Math.abs(y)) < 0.85 && Math.abs(z) < 1;
		};
		const [x, y, z] = [...(candidates.find(isInPicture) ?? viewport.camera.controls.target)].map((part) =>
			roundWithin(part, this.reach()),
		);
		poser.choice.target = [x, y, z];
		return new Vector3(x, y, z);
	}

	/** Where nothing follows the target yet, moving it makes everything follow. */
	private moveTarget([x, y, z]: number[]): void {
		const { choice, aimable, aims } = this.studio.poser as Poser;
		choice.target = [x, y, z];
		for (const articulation of aims.length > 0 ? [] : aimable) choice.aimed.add(articulation.getName());
		this.studio.choose();
	}

	private buildArticulation(poser: Poser, articulation: Articulation): Child[] {
		const { stages } = poser.catalogue;
		const isIdle = poser.catalogue.nodesOf(articulation).length === 0;
		return [
			heading(articulation.getName(), isIdle && element('span', { className: 'dim small' }, 'on no node')),
			...stages.filter((each) => each.articulation === articulation).map((each) => this.buildStage(poser, each)),
		];
	}

	private buildStage(poser: Poser, { key, articulation, stage }: NamedStage): Child {
		const { values, aimed } = poser.choice;
		const control = slider({
			text: stage.getName(),
			label: key,
			least: stage.getMinimumValue(),
			most: stage.getMaximumValue(),
			unit: UNITS[partOf(stage.getType())],
			onChange: (value) => {
				// A turned stage takes over from the target, and its neighbour stays where the target left it.
				const aim = poser.aims.find((each) => key in each.values);
				for (const [other, solved] of Object.entries(aim?.values ?? {})) values.set(other, Number(solved.toFixed(3)));
				if (aim) aimed.delete(articulation.getName());
				values.set(key, value);
				this.studio.choose();
			},
		});
		this.updates.push(() => control.show(poser.values.get(stage) ?? 0));
		return control.row;
	}

	private buildTarget(poser: Poser): Child[] {
		const fields = ['X', 'Y', 'Z'].flatMap((name, axis) => {
			const field = numberField(`Target ${name}`, (value) =>
				this.moveTarget(this.target().setComponent(axis, value).toArray()),
			);
			this.updates.push(() => showNumber(field, this.target().getComponent(axis)));
			return [element('span', { className: 'dim' }, name), field];
		});
		const followers = poser.aimable.map((articulation) => {
			const name = articulation.getName();
			const box = checkbox(`${name} follows`, false, (isOn) => {
				poser.choice.aimed[isOn ? 'add' : 'delete'](name);
				this.studio.choose();
			});
			const miss = box.row.appendChild(element('span', { className: 'dim', ariaHidden: 'true' }));
			this.updates.push(() => {
				const aim = poser.aims.find((each) => each.articulation === name);
				box.input.checked = Boolean(aim);
				miss.textContent = aim ? `${aim.degreesLeft.toFixed(1)}° off` : '';
			});
			return box.row;
		});
		return [heading('Target'), paragraph('dim', 'Drag the ring in the viewport.'), row(...fields), ...followers];
	}

	private buildAttachPoint(node: number): Child {
		const { studio } = this;
		const place = element('code', { className: 'dim' });
		const name = studio.figure?.nameOf(node) ?? '';
		const card = button(name, () => studio.select(node), { className: 'card' });
		card.append(place);
		this.updates.push(() => {
			const position = [...(studio.figure?.positionOf(node) ?? [])];
			place.textContent = position.map((part) => roundWithin(part, this.reach() / 10)).join(', ');
			card.ariaPressed = String(studio.selected === node);
		});
		return card;
	}
}
