// Compiles a scene descriptor. All its files are loaded, read and held to the limits before any node is made. The
// vehicle, the camera and the bodies are then assembled, and their images are made last.
import { Document } from '@gltf-transform/core';
import { logDiagnostic } from '../../../extensions/diagnostics/diagnostic.js';
import { inFile } from '../../../extensions/diagnostics/rig-error.js';
import { Warnings } from '../../../extensions/diagnostics/warnings.js';
import { assignTask } from '../../../transforms/base/task.js';
import { setFileOf } from '../../../transforms/base/transform.js';
import type { ImportingFolder } from '../../codec/folder.js';
import { checkTextSize } from '../../codec/text.js';
import type { Imported, ImportSource } from '../importer.js';
import { Assembler } from './assembler.js';
import { createCamera } from './camera.js';
import { countVertices } from './count-vertices.js';
import { loadFiles } from './descriptor/files.js';
import { readScene, type Scene } from './descriptor/scene.js';
import { checkSceneLimit } from './limits.js';
import { VehicleBuilder } from './vehicles/builder.js';

const UNNAMED = 'scene';

export async function compileScene(source: ImportSource<ImportingFolder>): Promise<Imported> {
	const { name: path } = source;
	const document = assignTask(new Document().setLogger(source.logger), source.task);
	if (path !== undefined) setFileOf(document, path);
	const warnings = new Warnings();
	const bytes = await source.content.readWhole(checkTextSize);
	try {
		const scene = readScene(await loadFiles(source, bytes, warnings), warnings);
		checkSceneLimit('vertices', countVertices(scene.bodies.map(({ shape }) => shape)));
		const assembler = new Assembler(document);
		build(assembler, scene, source.stem || UNNAMED);
		await assembler.materials.makeImages(source.loadEncoder, warnings);
	} catch (error) {
		throw inFile(error, path);
	}
	for (const diagnostic of warnings.list()) logDiagnostic(document, diagnostic);
	return { document, byteLength: bytes.length };
}

function build(assembler: Assembler, { bodies, player, camera, annotations }: Scene, name: string): void {
	const { document } = assembler;
	const scene = document.createScene(name);
	document.getRoot().setDefaultScene(scene).setExtras(annotations);
	// These come first, so that no body takes the names by which their parts are known.
	const hull = player?.vehicle(new VehicleBuilder(assembler), player.origin).setExtras(player.annotations);
	const eye = camera && createCamera(assembler, camera);
	for (const body of bodies) {
		const node = assembler.place(body, { moves: body.mass > 0 });
		if (body.mass > 0) assembler.physics.setMass(node, body.mass);
		scene.addChild(node);
	}
	if (hull) scene.addChild(hull);
	if (eye) (camera.follows && hull ? hull : scene).addChild(eye);
}
