// What avatars need of one loaded file.
//
// GLTFLoader changes names, clones nodes that a scene lists twice, and keeps its associations for one scene only. The
// caller may also have posed or taken apart what it made. So the tree, the names and the rest pose come from the JSON,
// and the loader's objects serve only as templates, which the parser gives by their index.

import { vec3 } from 'gl-matrix';
import { type AnimationClip, type BufferAttribute, type Material, type Mesh, type Object3D, Texture } from 'three';
import type { GLTF, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import type { DiagnosticCode } from '../../extensions/diagnostics/codes.js';
import { createDiagnostic, type Diagnostic } from '../../extensions/diagnostics/diagnostic.js';
import type { Phrase } from '../../extensions/diagnostics/phrase.js';
import { GL_AVATAR, namedMembers } from '../../extensions/gl-avatar/names.js';
import { JsonField } from '../../extensions/json/json-field.js';
import { type BoneTree, poseOf } from '../../transforms/avatar/matching/bone-tree.js';
import { IDENTITY, type Matrix, multiply } from '../../transforms/math/matrix.js';
import { NodeTree } from '../../transforms/rig/node-tree.js';
import { type FileClip, readClips } from './clips.js';
import { FileNode, type FileSkin } from './file-node.js';
import { type PrimitiveSource, readPrimitive } from './primitives.js';

export class ModelFile implements PrimitiveSource {
	readonly json: JsonField;
	readonly avatar: JsonField;
	readonly nodes: FileNode[] = [];
	readonly tree: BoneTree;
	readonly clips: FileClip[];
	readonly diagnostics: Diagnostic[] = [];
	/** What a skeleton file exposes. */
	readonly jointLists = new Map<string, readonly number[]>();
	readonly exposed = new Map<string, FileNode>();
	/** The materials with the new textures, by the name of the material that gets them. */
	readonly overrides = new Map<string, Material>();
	readonly hiddenIds: number[];
	/** Whether it is bound to a skeleton file through gl_avatar. */
	hasLinks = false;
	/** What was made for the file here, and not by the loader. */
	readonly made = new Set<{ dispose(): void }>();
	/** In the order of the JSON. */
	private readonly listed: FileNode[] = [];
	private readonly skins: FileSkin[];

	private constructor(
		readonly parser: GLTFParser,
		animations: AnimationClip[],
		readonly url?: string,
	) {
		this.json = new JsonField(parser.json);
		this.avatar = this.json.extension(GL_AVATAR);
		this.readTree();
		const { nodes, listed } = this;
		this.skins = this.json
			.get('skins')
			.items()
			.map((skin) => {
				const joints = skin
					.get('joints')
					.items()
					.map((joint) => joint.pick(listed, 'nodes'));
				for (const joint of joints) joint.isJoint = true;
				return { joints: joints.map(({ index }) => index) };
			});
		for (const list of namedMembers(this.avatar.get('skins')))
			this.jointLists.set(String(list.key), list.pick(this.skins, 'skins').joints);
		for (const node of namedMembers(this.avatar.get('nodes')))
			this.exposed.set(String(node.key), node.pick(listed, 'nodes'));
		const isShown = (flag: JsonField) => (typeof flag.value === 'boolean' ? flag.value : flag.number() !== 0);
		const visibility = this.avatar.get('visibility').items().slice(0, 256);
		this.hiddenIds = visibility.flatMap((flag, id) => (isShown(flag) ? [] : id));
		this.clips = readClips(this.json, animations, this.warn.bind(this));

		const worlds: Matrix[] = [];
		for (const { local, parent } of nodes) worlds.push(multiply(worlds[parent] ?? IDENTITY, local));
		const pose = poseOf((node) => worlds[node]);
		this.tree = {
			rig: new NodeTree(
				nodes.map((node) => node.getName()),
				Int32Array.from(nodes, ({ parent }) => parent),
			),
			rest: pose,
			joints: new Set(nodes.filter(({ isJoint }) => isJoint).map(({ index }) => index)),
			distance: (from, to) => vec3.distance(pose.position(from), pose.position(to)),
		};
	}

	static async read({ parser, animations }: GLTF, url?: string): Promise<ModelFile> {
		const file = new ModelFile(parser, animations, url);
		await file.readSkins();
		await file.readObjects();
		return file;
	}

	get isSkeleton(): boolean {
		const type = this.avatar.get('type').value;
		return type ? type === 'skeleton' : this.jointLists.size + this.exposed.size > 0;
	}

	/** What the loader makes of the entry of a list of the file that `index` names. */
	load<T>(type: 'accessor' | 'material' | 'texture', index: JsonField): Promise<T> {
		const list = `${type}s`;
		return this.parser.getDependency(type, index.index(this.parser.json[list]?.length ?? 0, list));
	}

	warn(code: DiagnosticCode, text: Phrase, { pointer }: JsonField): void {
		if (!this.diagnostics.some((known) => known.code === code && known.pointer === pointer))
			this.diagnostics.push(createDiagnostic(code, 'warning', text, { file: this.url, pointer }));
	}

	/** The loader goes on without an image that it cannot have. */
	async loadTexture(index: JsonField): Promise<Texture | null> {
		const texture = await this.load<Texture | null>('texture', index);
		if (!texture) this.warn('IMAGE_UNDECODABLE', 'three.js cannot load this texture.', index);
		return texture;
	}

	async checkTextures(material: JsonField): Promise<void> {
		const definition = material.pick(this.json.get('materials').items(), 'materials');
		const uses = ['*/index', 'pbrMetallicRoughness/*/index'].flatMap((pattern) => definition.select(pattern));
		await Promise.all(uses.map((index) => this.loadTexture(index)));
	}

	/** Frees the GPU's copies of what was made here, and with `isOwn` those of what the loader made. */
	dispose(isOwn: boolean): void {
		const meshes = this.nodes.flatMap(({ primitives }) => primitives.map(({ template }) => template));
		const materials = [...meshes.flatMap(({ material }) => material), ...this.overrides.values()];
		const textures = materials.flatMap(Object.values).filter((value) => value instanceof Texture);
		const loaded = isOwn ? [...meshes.map(({ geometry }) => geometry), ...materials, ...textures] : [];
		for (const each of new Set([...this.made, ...loaded])) each.dispose();
	}

	private readTree(): void {
		const fields = this.json.get('nodes').items();
		const childrenOf = (field: JsonField) =>
			field
				.get('children')
				.items()
				.map((child) => child.pick(fields, 'nodes'));
		const children = new Set(fields.flatMap(childrenOf));
		const stack = fields
			.filter((field) => !children.has(field))
			.map((field) => ({ field, parent: -1 }))
			.reverse();
		for (let next = stack.pop(); next; next = stack.pop()) {
			const { field, parent } = next;
			if (this.listed[Number(field.key)]) throw field.error('NODE_HIERARCHY', 'this node has two parents.');
			const node = new FileNode(field, this.nodes.length, parent);
			this.nodes.push(node);
			this.listed[Number(field.key)] = node;
			for (const child of childrenOf(field).reverse()) stack.push({ field: child, parent: node.index });
		}
		const looped = fields.find((_, index) => !this.listed[index]);
		if (looped) throw looped.error('NODE_HIERARCHY', 'this node is its own ancestor.');
	}

	private async readSkins(): Promise<void> {
		const matricesOf = async (holder: JsonField) => {
			const index = holder.get('inverseBindMatrices');
			const accessor = index.exists ? await this.load<BufferAttribute>('accessor', index) : undefined;
			return accessor && (accessor.itemSize === 16 ? Float64Array.from(accessor.array) : new Float64Array());
		};
		const links = this.avatar.get('linkedSkeletons').items();
		for (const node of this.nodes) {
			const [own, skin] = [node.field.get('skin'), node.avatar.get('skin')];
			// On a node of a skeleton file, a number only names a skin that a loader must keep.
			const isListed = typeof skin.value === 'number' && !(this.isSkeleton && links.length === 0);
			const link = isListed ? skin.pick(links, 'linkedSkeletons') : skin.has('name') && !skin.has('joint') && skin;
			this.hasLinks ||= Boolean(link) || skin.has('joint') || node.avatar.has('root');
			if (link) {
				const listName = link.get(isListed ? 'skeleton' : 'name').string();
				node.skin = { listName, joints: [], matrices: await matricesOf(link) };
			} else if (own.exists) {
				node.skin = own.pick(this.skins, 'skins');
				node.skin.matrices ??= await matricesOf(this.json.at('skins', own.number()));
			}
		}
	}

	private async readObjects(): Promise<void> {
		const { nodes, listed, json, parser } = this;
		const scene = json.get('scenes').items()[Number(json.get('scene').value ?? 0)];
		const listedRoots =
			scene
				?.get('nodes')
				.items()
				.map((node) => node.pick(listed, 'nodes')) ?? nodes;
		const needed = nodes.filter(
			({ isJoint, avatar }) => isJoint || avatar.has('root') || avatar.get('skin').has('joint'),
		);
		const carriers = this.tree.rig.withAncestors(needed.map(({ index }) => index));
		const roots = [...listedRoots.map(({ index }) => index), ...carriers].filter((node) => nodes[node].parent < 0);
		const shown = this.tree.rig.withDescendants(roots).map((node) => nodes[node]);
		const templates: Object3D[] = await Promise.all(
			shown.map(({ field }) => parser.getDependency('node', Number(field.key))),
		);
		const isNode = new Set(templates);
		for (const [at, node] of shown.entries()) {
			node.template = templates[at];
			node.parts = node.template.children.filter((child) => !isNode.has(child));
			const fields =
				node.field.get('mesh').optional()?.pick(json.get('meshes').items(), 'meshes').get('primitives').items() ?? [];
			const objects = [node.template, ...node.parts.flatMap((part) => [part, ...part.children])];
			const meshes = objects.filter((object): object is Mesh => 'geometry' in object).slice(0, fields.length);
			node.primitives = await Promise.all(
				meshes.map((mesh, k) => readPrimitive(this, fields[k], mesh, Boolean(node.skin))),
			);
		}
		for (const override of namedMembers(this.avatar.get('looks'))) {
			this.overrides.set(String(override.key), await this.load('material', override));
			await this.checkTextures(override);
		}
	}
}
