// Imports COLLADA. The channels are read before the scenes, because what is animated decides how a node's transform
// elements become glTF nodes. The scenes are then built with their meshes and materials, and the clips are written
// last.
import { Document } from '@gltf-transform/core';
import { logDiagnostic, note } from '../../../extensions/diagnostics/diagnostic.js';
import { inFile } from '../../../extensions/diagnostics/rig-error.js';
import { Warnings } from '../../../extensions/diagnostics/warnings.js';
import { quote, quoteAll } from '../../../extensions/util/text.js';
import { assignTask, taskOf } from '../../../transforms/base/task.js';
import { setFileOf } from '../../../transforms/base/transform.js';
import { inStage } from '../../../transforms/base/work.js';
import { repairDirections } from '../../../transforms/repair/repair-directions.js';
import { ImageLoader } from '../images/image-loader.js';
import type { Imported, ImportSource } from '../importer.js';
import { refuseOverflow } from '../refuse-overflow.js';
import { readChannels } from './animation/channels.js';
import { planClips } from './animation/clips.js';
import { writeClips } from './animation/write-clips.js';
import { ColladaFile } from './collada-file.js';
import { Materials } from './materials/materials.js';
import { Meshes } from './scene/meshes.js';
import { SceneBuilder } from './scene/scene-builder.js';
import { hasScene, listVisualScenes, restAtFirstKeys, withStandInScene } from './scene/stand-in.js';
import { listExtraProfiles, warnOfSkipped } from './skipped.js';
import { parseXml } from './xml/parse-xml.js';

const UNNAMED = 'model';

export async function importCollada(source: ImportSource): Promise<Imported> {
	const { name: path } = source;
	const document = assignTask(new Document().setLogger(source.logger), source.task);
	if (path !== undefined) setFileOf(document, path);
	try {
		const warnings = new Warnings();
		const { elements, byteLength } = await parseXml(() => readWatched(source), warnings);
		const file = await convert(document, new ColladaFile(elements, warnings), source);
		for (const diagnostic of warnings.list(path)) logDiagnostic(document, diagnostic);
		if (file.frames.guessed.size > 0) {
			const text = `the keys of ${quoteAll(file.frames.guessed)} are read in the node's own unit and up axis. If they have others, give their <animation> an <asset>.`;
			note(document, 'COLLADA_KEY_UNIT_ASSUMED', text, { file: path });
		}
		const profiles = listExtraProfiles(file);
		if (profiles.size > 0) {
			const text = `most <extra> settings of ${quoteAll(profiles)} have no equivalent in glTF, and are left out.`;
			note(document, 'COLLADA_EXTRAS_DROPPED', text, { file: path });
		}
		return { document, byteLength };
	} catch (error) {
		throw inFile(error, path);
	}
}

async function* readWatched({ content, task }: ImportSource): AsyncIterable<Uint8Array> {
	for await (const chunk of content.readChunks()) {
		await task.stage('parsing');
		yield chunk;
	}
}

async function convert(document: Document, saved: ColladaFile, source: ImportSource) {
	const { root, warnings } = saved;
	const { version = '1.4' } = root.attributes;
	if (/^\s*1\.[0-3]\b/.test(version))
		throw root.error(
			'UNSUPPORTED_VERSION',
			`has the version ${quote(version)}, and 1.4 and 1.5 are read. Export it again.`,
		);
	const file = hasScene(saved) ? saved : withStandInScene(saved);
	const channels = readChannels(file);
	restAtFirstKeys(saved, channels.list);
	const modelName = source.stem || UNNAMED;
	const clips = planClips(file, channels.list, modelName);

	const materials = new Materials({ document, file, images: new ImageLoader(document, [modelName], source, warnings) });
	const builder = new SceneBuilder(document, file, new Meshes(document, file, materials), channels.stacks, clips);
	const elements = listVisualScenes(file);
	const scenes = await builder.build(elements);
	const instance = root.child('scene', 'instance_visual_scene');
	const shown = instance && file.want(instance, instance.attributes.url, 'visual_scene');
	document.getRoot().setDefaultScene(scenes[shown ? elements.indexOf(shown) : 0] ?? null);
	await taskOf(document).run(inStage('making clips', writeClips(document, clips, builder.animated, warnings)));

	refuseOverflow(document);
	if (repairDirections(document) > 0)
		warnings.addOnLine(
			root,
			'COLLADA_NORMALS_REPAIRED',
			'Normals and tangents of zero length are recomputed from the faces',
		);
	warnOfSkipped(file);
	const copyright = root.child('asset')?.find('copyright')?.text;
	if (copyright) document.getRoot().getAsset().copyright = copyright;
	return file;
}
