// Gives a body its id textures, and each part of a split the ids that it hides.

import { type Document, ImageUtils, type Material, type Node, type Texture, TextureInfo } from '@gltf-transform/core';
import { warn } from '../../extensions/diagnostics/diagnostic.js';
import { RigError } from '../../extensions/diagnostics/rig-error.js';
import { GLAvatar } from '../../extensions/gl-avatar/avatar.js';
import { type Avatar, GL_AVATAR } from '../../extensions/gl-avatar/properties.js';
import { groupBy } from '../../extensions/util/collections.js';
import { pluralize, quote, quoteAll } from '../../extensions/util/text.js';
import { taskOf } from '../base/task.js';
import { inStage } from '../base/work.js';
import { disposeIfUnused } from '../edit/data.js';
import { describeNearest } from '../edit/find-node.js';
import { matchNames } from '../edit/name-glob.js';
import { nameCopyToo } from '../edit/references.js';
import { restSize } from '../rig/deform.js';
import { listUsedJoints } from '../rig/influences.js';
import { Pose } from '../rig/pose.js';
import { type Instance, RigSnapshot } from '../rig/snapshot.js';
import { listUsedIds } from './absent-ids.js';
import { type BodySurface, Coverage } from './coverage.js';
import { decodeImage, encodePng, type ImageEncoder, type Pixels, requireEncoder } from './images.js';
import { colourOf } from './mask-material.js';
import { bodyIdsOf, idTextureOf } from './material-uses.js';
import { paintIds } from './paint-ids.js';
import { textureCoordinates } from './uv-raster.js';

const PLAIN_SIZE = 512;
const LARGEST_SIZE = 2048;
const MOST_IDS = 255;

/** The character without the parts that are split off. */
export class Body {
	private readonly model: RigSnapshot;
	private readonly instances: Instance[];
	private coverage: Coverage | undefined;

	constructor(
		private readonly document: Document,
		private readonly avatar: Avatar,
		partNodes: ReadonlySet<Node>,
		private readonly encoder?: ImageEncoder,
	) {
		this.model = RigSnapshot.sharing(document);
		this.instances = this.model.instances.filter(({ node }) => !partNodes.has(this.model.rig.nodes[node]));
	}

	get hasIds(): boolean {
		return this.instances.some(({ primitive }) => bodyIdsOf(primitive));
	}

	/** One image for one material: the named one, or that of the body's largest primitive. */
	setIds(image: Uint8Array<ArrayBuffer>, materialName?: string): void {
		const groups = this.byMaterial();
		const names = [...groups.keys()].map((material) => material.getName());
		const material = [...groups.keys()].find((each) => materialName === undefined || each.getName() === materialName);
		if (!material)
			throw new RigError(
				'UNKNOWN_NAME',
				`the body has no material named ${quote(materialName ?? '')}. It has: ${quoteAll(names)}.`,
			);
		if (ImageUtils.getMimeType(image) !== 'image/png')
			throw new RigError('IMAGE_UNREADABLE', 'body ids must be a PNG image, since other formats change the values.');
		this.attach(material, groups.get(material) ?? [], image);
	}

	/** An id for each joint that the body has weight on, named after it. */
	async paintIds(): Promise<void> {
		const encoder = requireEncoder(this.encoder, 'making body ids');
		const { names, parents } = this.model.rig;
		const groups = this.byMaterial();
		const used = [...groups.values()]
			.flat()
			.flatMap(({ binding, geometry: { influences } }) =>
				binding && influences ? listUsedJoints(influences).map((slot) => binding.joints[slot]) : [],
			);
		const joints = [...new Set(used)].sort((a, b) => a - b).slice(0, MOST_IDS);
		const idOfJoint = new Uint8Array(names.length);
		// A joint past the last id takes its parent's.
		for (const [node, parent] of parents.entries())
			idOfJoint[node] = joints.indexOf(node) + 1 || (idOfJoint[parent] ?? 0);
		this.avatar.setBodyPartNames(['', ...joints.map((joint) => names[joint])]);
		for (const [material, instances] of groups) {
			const [width, height] = (colourOf(material).texture?.getSize() ?? [0, 0]).map((side) =>
				Math.min(LARGEST_SIZE, side || PLAIN_SIZE),
			);
			const { pixels, overlapping } = await taskOf(this.document).run(
				inStage('painting body ids', paintIds(instances, idOfJoint, width, height)),
			);
			if (overlapping > 0) {
				warn(
					this.document,
					'BODY_UVS_OVERLAP',
					`The UVs of material ${quote(material.getName())} overlap on ${pluralize(overlapping, 'texel')}. ` +
						'Where two body parts share a texel, it is never hidden.',
				);
			}
			this.attach(material, instances, await encodePng(encoder, pixels));
		}
	}

	/** Body ids from their numbers, their names or globs. */
	resolveIds(parts: readonly (number | string)[]): number[] {
		const names = this.avatar.getBodyPartNames();
		return parts.flatMap((part) => {
			if (typeof part === 'number' && Number.isInteger(part) && part >= 0 && part <= MOST_IDS) return [part];
			const matched = typeof part === 'string' ? matchNames(part ? names.filter(Boolean) : names, part) : [];
			const ids = [...names.keys()].filter((id) => matched.includes(names[id]));
			if (ids.length > 0) return ids;
			const reason = `${quote(String(part))} is neither a body id from 0 to 255 nor a body part. ${describeNearest(String(part), names)}`;
			throw new RigError('UNKNOWN_NAME', reason);
		});
	}

	/** Empty without an encoder, which only a caller that asks for `auto` must give. */
	async listUsedIds(): Promise<number[]> {
		return this.encoder ? listUsedIds([this.document], this.encoder) : [];
	}

	async listCoveredIds(garment: ReadonlySet<Node>): Promise<number[]> {
		const { model } = this;
		this.coverage ??= new Coverage(
			await this.decodeSurfaces(),
			new Pose(model.rig).set({ offsets: model.offsets }),
			restSize(model, model.drawn),
		);
		return await taskOf(this.document).run(
			inStage(
				'finding what is covered',
				this.coverage.listCovered(model.instances.filter(({ node }) => garment.has(model.rig.nodes[node]))),
			),
		);
	}

	private async decodeSurfaces(): Promise<BodySurface[]> {
		const encoder = requireEncoder(this.encoder, 'working out what a garment covers');
		const decoded = new Map<Texture, Pixels>();
		const surfaces: BodySurface[] = [];
		for (const instance of this.instances) {
			const texture = bodyIdsOf(instance.primitive);
			if (!texture) continue;
			const ids = decoded.get(texture) ?? (await decodeImage(encoder, texture, '/images'));
			decoded.set(texture, ids);
			surfaces.push({ instance, ids });
		}
		return surfaces;
	}

	/** The skinned primitives that have UVs, with the largest first. */
	private byMaterial(): Map<Material, Instance[]> {
		const mapped = this.instances.filter(
			({ primitive, binding }) => binding && textureCoordinates(primitive, colourOf(primitive.getMaterial()).info),
		);
		if (mapped.length === 0)
			throw new RigError(
				'USAGE',
				'the body has no skinned mesh with UVs, so it cannot have body ids. Unwrap it first.',
			);
		const groups = groupBy(
			mapped.toSorted((a, b) => b.geometry.count - a.geometry.count),
			({ primitive }) => primitive.getMaterial(),
		);
		return new Map(
			[...groups].map(([material, instances]) => [material ?? this.document.createMaterial('body'), instances]),
		);
	}

	private attach(material: Material, instances: readonly Instance[], image: Uint8Array<ArrayBuffer>): void {
		// Whatever else has the material, a garment above all, must not be masked with the body.
		const own = new Set(instances.map(({ primitive }) => primitive));
		const others = this.model.instances.filter(
			({ primitive }) => primitive.getMaterial() === material && !own.has(primitive),
		);
		const copy = others.length > 0 ? material.clone() : null;
		if (copy) nameCopyToo(this.document, material, copy);
		for (const { primitive } of others) primitive.setMaterial(copy);
		for (const primitive of own) primitive.setMaterial(material).setExtension(GL_AVATAR, null);

		const old = idTextureOf(material);
		const texture = this.document.createTexture('body_ids').setMimeType('image/png').setImage(image);
		const block = this.document.createExtension(GLAvatar).createAvatarMaterial().setBodyIdTexture(texture);
		block
			.getBodyIdTextureInfo()
			?.setMagFilter(TextureInfo.MagFilter.NEAREST)
			.setMinFilter(TextureInfo.MinFilter.NEAREST);
		const oldBlock = material.getExtension(GL_AVATAR);
		material.setExtension(GL_AVATAR, block);
		disposeIfUnused(oldBlock);
		disposeIfUnused(old);
	}
}
