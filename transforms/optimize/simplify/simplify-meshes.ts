// The step of `optimizeRig` that cuts triangles, and makes lower levels of detail.
import type { Document, Mesh, Node } from '@gltf-transform/core';
import { note, warn } from '../../../extensions/diagnostics/diagnostic.js';
import { option, phrase } from '../../../extensions/diagnostics/phrase.js';
import { RigError } from '../../../extensions/diagnostics/rig-error.js';
import { CollisionGeometry } from '../../../extensions/khr-physics-rigid-bodies/properties.js';
import { groupBy } from '../../../extensions/util/collections.js';
import { pluralize } from '../../../extensions/util/text.js';
import { taskOf } from '../../base/task.js';
import { inStage, mapWork } from '../../base/work.js';
import { listOwners } from '../../edit/data.js';
import { disposeWithDependencies } from '../../edit/extract.js';
import { compareSnapshots, type Deviation } from '../../measure/deviation.js';
import { type Gated, warnOfDeviation } from '../../measure/gate.js';
import { type Instance, RigSnapshot } from '../../rig/snapshot.js';
import { countTriangles } from '../../rig/triangles.js';
import { addLevels, removeLevels } from './levels.js';
import type { SimplifyOptions } from './options.js';
import { searchEveryPose } from './search-poses.js';
import { type Simplified, Simplifier } from './simplifier.js';
import { type Part, Surface } from './surface.js';

export interface DetailLevel {
	/** The number of triangles in this level. */
	triangles: number;
	/** The distance from the original surface, or null if this level is the original. */
	deviation: Deviation | null;
}

export interface SimplifyReport {
	/** The number of triangles before simplifying. */
	before: number;
	/** The top level first, and then one for each of `lods`, from the most detailed down. */
	levels: DetailLevel[];
}

const nameLevel = (name: string, level: number) => `${name}_LOD${level}`;
const sumTriangles = (instances: readonly Instance[]) =>
	instances.reduce((sum, { geometry }) => sum + countTriangles(geometry), 0);

export async function simplifyMeshes(
	document: Document,
	{ triangles = Infinity, lods = [], maxDeviation = Infinity }: SimplifyOptions & Gated,
): Promise<SimplifyReport> {
	// 1. Gather the surface, and see that each count can be met.
	if (lods.length > 0) removeLevels(document, () => true, 'which new ones replace');
	const model = RigSnapshot.sharing(document);
	const before = sumTriangles(model.shown);
	const report: SimplifyReport = { before, levels: [{ triangles: before, deviation: null }] };
	if (before === 0 || (before <= triangles && lods.length === 0)) return report;
	const instances = listSimplifiable(model);
	const surface = new Surface(model, instances);
	const { parts } = surface;
	const fixed = parts.reduce((left, { corners, copies }) => left - (copies * corners.length) / 3, before);
	const top = Math.min(before, triangles);
	const counts = [top, ...[...new Set(lods)].sort((a, b) => b - a).map((share) => Math.floor(share * top))];
	refuseTooFew(counts, parts, fixed);

	// 2. Make each level, and measure it in the place of the old primitives.
	const simplifier = await Simplifier.create(document, surface);
	const byMesh = groupBy(parts, ({ mesh }) => mesh);
	const originals = new Map([...byMesh.keys()].map((mesh) => [mesh, mesh.listPrimitives()]));
	const install = (into: Mesh, mesh: Mesh, simplified: Simplified | null) => {
		const made = new Map(byMesh.get(mesh)?.map((part) => [part.instance.primitive, simplified?.primitives.get(part)]));
		for (const primitive of into.listPrimitives()) into.removePrimitive(primitive);
		for (const primitive of originals.get(mesh) ?? []) into.addPrimitive(made.get(primitive) ?? primitive);
		return into;
	};
	const levels = await taskOf(document).run(
		inStage(
			'simplifying',
			mapWork(counts, function* (count) {
				return count < before ? yield* simplifier.simplify(count - fixed) : null;
			}),
		),
	);
	for (const [level, simplified] of levels.entries()) {
		if (!simplified) continue;
		for (const mesh of byMesh.keys()) install(mesh, mesh, simplified);
		const now = RigSnapshot.sharing(document);
		const found = await taskOf(document).run(compareSnapshots(model, now));
		const mayPassGate = maxDeviation < Infinity && found.maxRelative <= maxDeviation;
		const deviation = mayPassGate ? await taskOf(document).run(searchEveryPose(model, now, found)) : found;
		if (level > 0) for (const each of deviation.meshes) each.mesh = nameLevel(each.mesh, level);
		report.levels[level] = { triangles: fixed + simplified.triangles, deviation };
		// A lower level is drawn from afar, and leaves the model as it was.
		if (level === 0) warnOfDeviation(document, deviation, 'Simplifying');
		tellOfFreedom(document, simplified, fixed + simplified.triangles);
	}

	// 3. Put the top level in the meshes, and the others in copies of them.
	const lowers = new Map<Mesh, Mesh[]>();
	for (const mesh of byMesh.keys()) {
		install(mesh, mesh, levels[0]);
		const copy = (level: number) => mesh.clone().setName(nameLevel(mesh.getName() || 'mesh', level));
		lowers.set(
			mesh,
			levels.slice(1).map((simplified, index) => install(copy(index + 1), mesh, simplified)),
		);
	}
	disposeWithDependencies([...new Set([...originals.values()].flat())].filter((each) => listOwners(each).length === 0));
	const nodes = [...new Set(instances.map(({ node }) => model.rig.nodes[node]))];
	if (lods.length > 0)
		addLevels(
			document,
			nodes.filter((node) => lowers.has(node.getMesh() as Mesh)),
			lowers,
		);
	else removeOvertakenLevels(document);
	return report;
}

/** All but the lower levels, and the meshes whose shape a collider has. */
function listSimplifiable({ drawn, rig }: RigSnapshot): Instance[] {
	const collides = (owner: Node | Mesh | null) =>
		owner?.listParents().some((each) => each instanceof CollisionGeometry);
	const shapes = rig.withDescendants([...rig.nodes.keys()].filter((node) => collides(rig.nodes[node])));
	const spared = new Set(shapes.map((node) => rig.nodes[node].getMesh()));
	return drawn.filter(({ node }) => {
		const mesh = rig.nodes[node].getMesh();
		return rig.levels[node] === 0 && !spared.has(mesh) && !collides(mesh);
	});
}

function refuseTooFew(counts: readonly number[], parts: readonly Part[], fixed: number): void {
	const least = parts.reduce((sum, { copies }) => sum + copies, fixed);
	const level = counts.findIndex((count) => count < least);
	if (level < 0) return;
	const asked = phrase`${option(level === 0 ? 'triangles' : 'lods')} asks for ${pluralize(counts[level], 'triangle')}`;
	const colliders = fixed > 0 ? `, and the ${fixed} of meshes that are also colliders stay` : '';
	throw new RigError('USAGE', phrase`${asked}, but the least is ${least}: each primitive keeps one${colliders}.`);
}

function tellOfFreedom(document: Document, { freedom }: Simplified, triangles: number): void {
	const at = `At ${pluralize(triangles, 'triangle')}`;
	if (freedom === 'charts')
		note(document, 'SEAMS_CROSSED', `${at}, some span a seam of the texture or the colours, and show one side of it.`);
	else if (freedom !== 'seams')
		warn(document, 'SURFACE_TORN', `${at}, the surface cannot stay joined as it was, and may have gaps. Ask for more.`);
}

/** A file's own levels stay as they are, but one that has no fewer triangles than its top level is of no use. */
function removeOvertakenLevels(document: Document): void {
	const { drawn, rig } = RigSnapshot.sharing(document);
	const count = (top: Node) => sumTriangles(drawn.filter(({ node }) => rig.contains(rig.indexOf(top), node)));
	removeLevels(
		document,
		(lower, highest) => count(lower) >= count(highest),
		'with no fewer triangles than the top level now has',
	);
}
