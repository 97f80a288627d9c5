// The picture of an item: on a pale body, from the side on which it shows best. It is drawn here, so that the page
// loads no model for it and the command needs no browser.
import type { Document, Node, Texture } from '@gltf-transform/core';
import { mat4 } from 'gl-matrix';
import { messageOf, RigError } from '../../extensions/diagnostics/rig-error.js';
import { listClipNames } from '../../transforms/animation/name-clips.js';
import { decodeImage, type Pixels } from '../../transforms/avatar/images.js';
import { colourOf } from '../../transforms/avatar/mask-material.js';
import { textureCoordinates } from '../../transforms/avatar/uv-raster.js';
import { detectHumanoid } from '../../transforms/bones/detect-humanoid.js';
import { findHumanoidFacing } from '../../transforms/bones/facing.js';
import { valuesOf } from '../../transforms/rig/accessors.js';
import { deformInto } from '../../transforms/rig/deform.js';
import { Pose } from '../../transforms/rig/pose.js';
import { type Instance, RigSnapshot } from '../../transforms/rig/snapshot.js';
import { listTriangleCorners } from '../../transforms/rig/triangles.js';
import { readBytes } from '../io/files.js';
import { isIdleName } from './idle-clip.js';
import { Raster, type Surface } from './raster.js';

const SIZE = 256;
const TRIAL_SIZE = 32;
/** From the front, the sides and behind. The one that shows most of the subject, times its merit, is taken. */
const VIEWS = [
	{ yaw: 0.45, merit: 1 },
	{ yaw: -0.45, merit: 0.7 },
	{ yaw: 1.2, merit: 0.5 },
	{ yaw: -1.2, merit: 0.5 },
	{ yaw: 2.4, merit: 0.35 },
];
const WEBP = { quality: 82, alphaQuality: 90, effort: 2 };
const FAINTEST_BLEND = 0.2;

const loadSharp = async () => (await import('sharp')).default;

function surfaceOf(instance: Instance, pose: Pose, images: Map<Texture, Pixels>, isGhost: boolean): Surface | [] {
	const { primitive, geometry, node } = instance;
	const corners = listTriangleCorners(primitive);
	if (!corners) return [];
	const positions = new Float64Array(geometry.count * 3);
	const normals = geometry.normals && new Float64Array(positions.length);
	deformInto(instance, pose, positions, normals);
	const [material, vertexColours] = [primitive.getMaterial(), primitive.getAttribute('COLOR_0')];
	const { texture, info } = colourOf(material);
	const [pixels, uvs] = [texture && images.get(texture), textureCoordinates(primitive, info)];
	const cutoffs = { OPAQUE: 0, MASK: material?.getAlphaCutoff() ?? 0, BLEND: FAINTEST_BLEND };
	return {
		positions,
		normals,
		corners,
		front: material?.getDoubleSided() ? 0 : Math.sign(mat4.determinant(pose.world(node))),
		colour: Float64Array.from(material?.getBaseColorFactor() ?? [1, 1, 1, 1]),
		vertexColours: vertexColours && valuesOf(vertexColours),
		texture: pixels && uvs ? { pixels, uvs, wrapS: info?.getWrapS(), wrapT: info?.getWrapT() } : null,
		cutoff: cutoffs[material?.getAlphaMode() ?? 'OPAQUE'],
		isGhost,
	};
}

function poseForPicture(document: Document, { rig, clips, offsets }: RigSnapshot): Pose {
	const idle = listClipNames(document).findIndex(isIdleName);
	return new Pose(rig).set({ clip: clips[idle], offsets });
}

/** In whole quarter turns, by a humanoid's legs or arms. Anything else is taken to face +Z, as glTF asks. */
export function findFacing(document: Document): number {
	const snapshot = RigSnapshot.sharing(document);
	const [humanoid, pose] = [detectHumanoid(document, snapshot.rig), poseForPicture(document, snapshot)];
	return findHumanoidFacing(humanoid, pose) ?? 0;
}

/** `body` has the nodes that are not the subject. Where they are all that shows, as for a texture override, they are. */
export async function drawPicture(document: Document, body: ReadonlySet<Node>, facing: number): Promise<Uint8Array> {
	const sharp = await loadSharp();
	const snapshot = RigSnapshot.sharing(document);
	const { rig, shown, shownNodes } = snapshot;
	const pose = poseForPicture(document, snapshot);
	const instances = shown.filter(({ node }) => shownNodes.isShownAtRest(node));
	const images = new Map<Texture, Pixels>();
	for (const { primitive } of instances) {
		const { texture } = colourOf(primitive.getMaterial());
		if (texture && !images.has(texture)) images.set(texture, await decodeImage(sharp, texture, '', 'Save it again.'));
	}
	const isBody = ({ node }: Instance) => body.has(rig.nodes[node]);
	const hasSubject = !instances.every(isBody);
	const surfaces = instances.flatMap((each) => surfaceOf(each, pose, images, hasSubject && isBody(each)));
	const views = VIEWS.map((view) => {
		const yaw = view.yaw + (facing * Math.PI) / 180;
		return { yaw, score: view.merit * new Raster(surfaces, yaw, TRIAL_SIZE).countSubject() };
	});
	const [{ yaw }] = views.sort((a, b) => b.score - a.score);
	// Drawn larger, for smooth edges.
	const { data, width, height } = new Raster(surfaces, yaw, 1.5 * SIZE);
	return sharp(data, { raw: { width, height, channels: 4 } })
		.resize(SIZE)
		.webp(WEBP)
		.toBuffer();
}

/** An author's own picture, at the size of the others. */
export async function readPicture(path: string): Promise<Uint8Array> {
	const [sharp, bytes] = [await loadSharp(), await readBytes(path)];
	try {
		const square = sharp(bytes).rotate().resize(SIZE, SIZE, { fit: 'contain', background: '#0000' });
		return await square.webp(WEBP).toBuffer();
	} catch (cause) {
		throw new RigError('IMAGE_UNREADABLE', `cannot be decoded (${messageOf(cause)}).`, { file: path, cause });
	}
}
