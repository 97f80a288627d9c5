// A step measures the values that a document holds. This proves that a compressed file decodes to those very values.
import { BufferUtils, type Document, Format, Logger, type Primitive } from '@gltf-transform/core';
import { taskOf } from '../../transforms/base/task.js';
import { areEqual } from '../../transforms/math/matrix.js';
import { listColumns } from '../../transforms/optimize/geometry/gather.js';
import { Codec } from './codec.js';
import { openJson } from './source.js';

const PLACING = /^(POSITION|JOINTS_|WEIGHTS_)/;

/** A number for each vertex, of all that places it. Draco renumbers vertices. */
function hashVertices(primitive: Primitive): Int32Array {
	const hashes = new Int32Array(primitive.getAttribute('POSITION')?.getCount() ?? 0);
	const columns = listColumns(primitive).filter(({ semantic }) => PLACING.test(semantic));
	for (const { accessor } of columns.sort((a, b) => a.semantic.localeCompare(b.semantic))) {
		const bytes = BufferUtils.toView((accessor.getArray() as Float32Array).map((value) => value + 0));
		for (let vertex = 0, at = 0, size = bytes.length / hashes.length; vertex < hashes.length; vertex++)
			for (const end = at + size; at < end; at++) hashes[vertex] = Math.imul(hashes[vertex] ^ bytes[at], 0x01000193);
	}
	return hashes;
}

function listPrimitives(document: Document): Primitive[] {
	return document
		.getRoot()
		.listMeshes()
		.flatMap((mesh) => mesh.listPrimitives());
}

function listKeys(document: Document): ArrayLike<number>[] {
	const samplers = document
		.getRoot()
		.listAnimations()
		.flatMap((clip) => clip.listSamplers());
	return samplers.flatMap((each) => [each.getInput(), each.getOutput()]).map((each) => each?.getArray() ?? []);
}

/** Throws a plain error, since a difference is a fault of ours. */
export async function checkReadBack(document: Document): Promise<void> {
	const [own, logger] = [document.getLogger(), new Logger(Logger.Verbosity.SILENT)];
	const task = taskOf(document);
	await task.stage('reading the result back');
	const codec = new Codec({ logger });
	// What the writer has to say, it says when the file is written.
	document.setLogger(logger);
	const written = await codec.encode(document, { format: Format.GLB }).finally(() => document.setLogger(own));
	const decoded = await codec.decode((notify) => openJson(written, notify), undefined, task);
	const [keys, primitives] = [listKeys(decoded), listPrimitives(decoded)];
	const hasKeys = listKeys(document).every((values, index) => areEqual(values, keys[index] ?? []));
	const hasVertices = listPrimitives(document).every((primitive, index) => {
		const measured = new Set(hashVertices(primitive));
		return primitives[index] && hashVertices(primitives[index]).every((hash) => measured.has(hash));
	});
	if (!hasKeys || !hasVertices)
		throw new Error(`the compressed ${hasKeys ? 'vertices' : 'keys'} do not decode to those that were measured`);
}
