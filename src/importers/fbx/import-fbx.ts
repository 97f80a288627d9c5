// Imports FBX. The file is parsed into objects and their connections. The node tree is built with the takes in hand,
// and then gets its meshes, cameras and lights. Each take is then fitted with keys as a clip, and whatever was repaired
// or skipped is reported.
import { Document } from '@gltf-transform/core';
import { KHRLightsPunctual } from '@gltf-transform/extensions';
import { gatherDiagnostics, logDiagnostic, note } from '../../../extensions/diagnostics/diagnostic.js';
import { inFile } from '../../../extensions/diagnostics/rig-error.js';
import { Warnings } from '../../../extensions/diagnostics/warnings.js';
import { quoteAll } from '../../../extensions/util/text.js';
import { assignTask, taskOf } from '../../../transforms/base/task.js';
import { setFileOf } from '../../../transforms/base/transform.js';
import { inStage, mapWork } from '../../../transforms/base/work.js';
import { repairDirections } from '../../../transforms/repair/repair-directions.js';
import { checkLimit, LIMITS } from '../../codec/limits.js';
import { ImageLoader } from '../images/image-loader.js';
import type { Imported, ImportSource } from '../importer.js';
import { refuseOverflow } from '../refuse-overflow.js';
import { readTakes } from './animation/read-takes.js';
import type { Take } from './animation/take.js';
import { ClipWriter } from './animation/write-clips.js';
import { parseFbx } from './container/parse-fbx.js';
import { FbxFile } from './fbx-file.js';
import { decodeColors } from './geometry/colors.js';
import { Materials } from './materials/materials.js';
import { Textures } from './materials/textures.js';
import type { FbxClipReport, FbxCurveError, FbxOptions, FbxReport } from './report.js';
import { createCamera } from './scene/cameras.js';
import { createLight } from './scene/lights.js';
import { Meshes } from './scene/meshes.js';
import { NodeTree } from './scene/node-tree.js';
import { readSettings } from './settings.js';
import { listEditorObjects, warnOfSkipped } from './skipped.js';

const UNNAMED = 'model';
const ROUNDING: FbxCurveError = { degrees: 1e-5, share: 1e-7 };

export async function importFbx(source: ImportSource, { onReport }: FbxOptions = {}): Promise<Imported> {
	const { name: path } = source;
	const document = assignTask(new Document().setLogger(source.logger), source.task);
	if (path !== undefined) setFileOf(document, path);
	const { result, diagnostics } = await gatherDiagnostics(document, async () => {
		const { file, byteLength } = await open(source);
		return { byteLength, facts: await convert(document, file, source) };
	}).catch((error) => Promise.reject(inFile(error, path)));
	onReport?.({ ...result.facts, diagnostics });
	return { document, byteLength: result.byteLength };
}

/** A function of its own, so that the bytes are garbage once they are parsed. */
async function open({ content, task }: ImportSource) {
	const bytes = await content.readWhole((size) => checkLimit(size, LIMITS.fileBytes, 'bytes'));
	return {
		file: new FbxFile(await task.run(inStage('parsing', parseFbx(bytes))), new Warnings()),
		byteLength: bytes.length,
	};
}

async function convert(
	document: Document,
	file: FbxFile,
	source: ImportSource,
): Promise<Omit<FbxReport, 'diagnostics'>> {
	const modelName = source.stem || UNNAMED;
	const settings = readSettings(file);
	const { metresPerUnit, upAxis, frameRate } = settings;
	const takes = readTakes(file, settings);

	// 1. The nodes, and what they show.
	const tree = new NodeTree(document, file, settings, takes);
	const images = new ImageLoader(document, [modelName, `${modelName}.fbm`], source, file.warnings);
	const textures = new Textures(document, file, images);
	const meshes = new Meshes(document, file, tree, new Materials(document, file, textures));
	for (const [object, placed] of tree.placed) {
		for (const geometry of new Set(object.sourcesOf('Geometry', 'Mesh'))) {
			await source.task.stage('making meshes');
			await meshes.show(geometry, placed);
		}
		const attribute = object.sourcesOf('NodeAttribute').find(({ type }) => type === 'Camera' || type === 'Light');
		if (attribute?.type === 'Camera')
			placed.node.setCamera(
				createCamera(document, attribute, object.label, { metresPerUnit, isFromBlender: file.isFromBlender }),
			);
		else if (attribute)
			placed.node.setExtension(KHRLightsPunctual.EXTENSION_NAME, createLight(document, attribute, object.label));
	}
	if (tree.placed.size > 0) tree.createScene(modelName);

	// 2. The clips.
	function* play(take: Take) {
		yield* tree.play(take);
		yield* meshes.play(take);
	}
	const writer = new ClipWriter(document, file, frameRate);
	const written = await taskOf(document).run(
		inStage(
			'making clips',
			mapWork(takes, (take) => writer.write(take, play, modelName)),
		),
	);
	const clips = written.filter((clip) => clip !== undefined);

	// 3. What was repaired, approximated or left out.
	refuseOverflow(document);
	if (repairDirections(document) > 0)
		file.warnings.addOnLine(
			{},
			'FBX_NORMALS_REPAIRED',
			'Normals and tangents of zero length are recomputed from the faces',
		);
	warnOfSkipped(file, takes);
	const place = { file: source.name };
	for (const diagnostic of file.warnings.list(source.name)) logDiagnostic(document, diagnostic);
	// FBX names no colour space. Blender writes sRGB unless it is told otherwise, and does not record which.
	if (file.isFromBlender && decodeColors(document))
		note(document, 'FBX_COLOR_DECODED', "vertex colours are assumed to be sRGB, which is Blender's default.", place);
	const empty = takes.filter((_, order) => !written[order]).map(({ name }) => name);
	if (empty.length > 0)
		note(document, 'FBX_TAKE_EMPTY', `takes that drive nothing are left out: ${quoteAll(empty)}.`, place);
	const editorial = listEditorObjects(file);
	if (editorial.length > 0) {
		const text = `viewports, sets, display layers, poses and control rigs are left out: ${quoteAll(new Set(editorial))}.`;
		note(document, 'FBX_EDITOR_DATA_DROPPED', text, place);
	}
	if (clips.length > 0) note(document, 'FBX_CLIPS_BAKED', describeErrors(clips), place);
	return { version: file.tree.version, creator: file.creator, metresPerUnit, upAxis, frameRate, clips };
}

/** Empty where the clips differ by no more than the rounding of their keys. */
function describeError(errors: readonly FbxCurveError[]): string {
	const largest = (unit: keyof FbxCurveError) => errors.reduce((most, error) => Math.max(most, error[unit]), 0);
	const [degrees, share] = [largest('degrees'), largest('share')];
	const figures = [
		degrees > ROUNDING.degrees && `${Number(degrees.toPrecision(2))} degrees`,
		share > ROUNDING.share && `${share.toExponential(1)} of a value's size`,
	];
	return figures.filter(Boolean).join(' and ');
}

function describeErrors(clips: readonly FbxClipReport[]): string {
	const onFrames = describeError(clips.map(({ error }) => error));
	const between = describeError(clips.map(({ betweenFrames }) => betweenFrames));
	const rest =
		between &&
		` Between the frames of a baked curve, they take the shortest path, which differs from it by up to ${between}.`;
	return `the clips follow the file's curves ${onFrames ? `within ${onFrames}` : 'exactly'}.${rest}`;
}
