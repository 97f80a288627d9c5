// Builds the scenes. Each placed <node> becomes a chain of glTF nodes, which is longer than one only where a single
// translation, rotation and scale cannot hold its transform. Meshes, cameras and lights hang on the chain's last node.
import type { Camera, Document, Node, Scene } from '@gltf-transform/core';
import { KHRLightsPunctual, type Light } from '@gltf-transform/extensions';
import { getOrCreate, groupBy } from '../../../../extensions/util/collections.js';
import { taskOf } from '../../../../transforms/base/task.js';
import { NodeMaker, setTrs } from '../../../../transforms/edit/nodes.js';
import { EXACT } from '../../../../transforms/measure/deviation.js';
import type { Channel, Driven } from '../animation/channels.js';
import type { ClipPlan } from '../animation/clips.js';
import type { Animated } from '../animation/write-clips.js';
import type { ColladaFile } from '../collada-file.js';
import { changeBetween } from '../frames.js';
import type { Element } from '../xml/element.js';
import { createCamera } from './cameras.js';
import { createLight } from './lights.js';
import { planLinks, restOf } from './links.js';
import type { Meshes } from './meshes.js';
import { listPlacements, type Placement } from './placements.js';
import { type PlacedNode, SceneTree } from './scene-tree.js';
import { readSteps, type Step } from './steps.js';

/** Makes the nodes of each `<visual_scene>`, with all that they carry. */
export class SceneBuilder {
	readonly animated = new Map<Element, Animated>();
	private readonly channelLists: Map<Driven, Channel[][]>;
	private readonly cameras = new Map<Element, Camera | null>();
	private readonly lights = new Map<Element, Light | null>();
	private readonly droppedShears = new Map<Element, number>();

	constructor(
		private readonly document: Document,
		private readonly file: ColladaFile,
		private readonly meshes: Meshes,
		private readonly stacks: ReadonlyMap<Element, Step[]>,
		clips: readonly ClipPlan[],
	) {
		this.channelLists = groupBy(
			clips.flatMap(({ channels }) => [...channels.values()]),
			([{ driven }]) => driven,
		);
	}

	async build(elements: readonly Element[]): Promise<Scene[]> {
		let count = 0;
		const plans = elements.map((element) => {
			const placements = listPlacements(this.file, element, count);
			count += placements.length;
			return { element, placements };
		});
		// The file's own nodes come first, so that the added ones take none of their names.
		const named = plans.map(({ placements }) =>
			placements.map(({ element }) => this.document.createNode(element.label)),
		);
		const maker = new NodeMaker(this.document);
		const scenes: Scene[] = [];
		for (const [index, { element, placements }] of plans.entries()) {
			const tree = new SceneTree(maker, this.link(maker, placements, named[index]));
			for (const placed of tree.nodes) await this.furnish(placed, tree);
			scenes.push(this.document.createScene(element.label));
			tree.fill(scenes[index], this.file.frames.toGltf());
		}
		const most = [...this.droppedShears.values()].reduce((a, b) => Math.max(a, b), 0);
		for (const node of this.droppedShears.keys())
			this.file.warnings.addOnLine(
				node,
				'COLLADA_SHEAR_DROPPED',
				`Shear of up to ${most.toExponential(1)} is treated as a rounding error and removed from`,
				node.label,
			);
		return scenes;
	}

	private link(maker: NodeMaker, placements: Placement[], named: Node[]): PlacedNode[] {
		const placed: PlacedNode[] = [];
		for (const [order, { element, end, ...placement }] of placements.entries()) {
			const parent = placement.parent < 0 ? null : placed[placement.parent];
			const { links, copies, change } = getOrCreate(this.animated, element, () => this.plan(element));
			const nodes = links.map((_, place) => (place === 0 ? named[order] : maker.createFor(named[order], 'shear')));
			let isMirrored = parent?.isMirrored ?? false;
			for (const [place, node] of nodes.entries()) {
				const rest = restOf(links[place]);
				(nodes[place - 1] ?? parent?.carrier)?.addChild(node);
				setTrs(node, change?.applyToTrs(rest) ?? rest);
				if (rest.scale[0] * rest.scale[1] * rest.scale[2] < 0) isMirrored = !isMirrored;
			}
			copies.push(nodes);
			const carrier = nodes[nodes.length - 1];
			placed.push({ element, parent, order, end, carrier, top: parent?.top ?? nodes[0], isMirrored });
		}
		return placed;
	}

	private plan(element: Element): Animated {
		const steps = this.stacks.get(element) ?? readSteps(this.file, element);
		const { links, droppedShear } = planLinks(steps, (step) => this.channelLists.get(step) ?? []);
		if (droppedShear > EXACT) this.droppedShears.set(element, droppedShear);
		return { links, copies: [], change: this.file.frames.changeOf(element) };
	}

	/** A glTF node has room for one mesh, one camera and one light. More go on children. */
	private async furnish(placed: PlacedNode, tree: SceneTree): Promise<void> {
		const { document, file } = this;
		const { carrier } = placed;
		const free = (isTaken: unknown, role: string) => (isTaken ? tree.maker.addChild(carrier, role) : carrier);
		// Cameras and lights face along -Z of their own frame, or else of their node's.
		const aimed = (element: Element, isTaken: unknown, role: string) => {
			const { frames } = file;
			const change = changeBetween(frames.of(element, frames.of(placed.element)), frames.main);
			return change?.turns ? tree.maker.addChild(carrier, role).setRotation(change.rotation) : free(isTaken, role);
		};
		for (const instance of placed.element.children) {
			const { url } = instance.attributes;
			if (instance.name === 'instance_camera') {
				const element = file.want(instance, url, 'camera');
				const camera = element && getOrCreate(this.cameras, element, () => createCamera(document, file, element));
				if (element && camera) aimed(element, carrier.getCamera(), 'camera').setCamera(camera);
			} else if (instance.name === 'instance_light') {
				const element = file.want(instance, url, 'light');
				const light = element && getOrCreate(this.lights, element, () => createLight(document, file, element));
				const name = KHRLightsPunctual.EXTENSION_NAME;
				if (!element || !light) continue;
				const isTaken = carrier.getExtension(name);
				const node = light.getType() === 'point' ? free(isTaken, 'light') : aimed(element, isTaken, 'light');
				node.setExtension(name, light);
			} else if (instance.name === 'instance_geometry' || instance.name === 'instance_controller') {
				await taskOf(this.document).stage('making meshes');
				const shown = await this.meshes.show(instance, placed, tree);
				if (!shown) continue;
				const node = free(carrier.getMesh(), 'mesh').setMesh(shown.mesh).setSkin(shown.skin);
				if (shown.morph)
					getOrCreate(this.animated, shown.morph, (): Animated => ({ links: [], copies: [] })).copies.push([node]);
			}
		}
	}
}
