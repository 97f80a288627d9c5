// Names what the file holds and the import has not used.
import type { Take } from './animation/take.js';
import { textOf } from './container/records.js';
import type { FbxFile } from './fbx-file.js';
import type { FbxObject } from './fbx-object.js';
import { isViewport } from './scene/models.js';

const READ_KINDS =
	/^(Model|Geometry|NodeAttribute|Deformer|Material|(Layered)?Texture|Video|Implementation|BindingTable|Animation(Stack|Layer|Curve|CurveNode))$/;
/** What only an editor has a use for. */
const BOOKKEEPING =
	/^(SceneInfo|GlobalSettings|ObjectMetaData|MotionBuilder_\w+|Folder|KTimeWarpManager|TimelineX?|TimelineXTrack|TimelineTrack)$/;
const EDITOR_KINDS = /^(Collection\w*|Selection\w+|GroupSelection|Pose|CharacterPose|Character|ControlSet\w*)$/;
const READ_TYPES: Record<string, RegExp | undefined> = {
	Geometry: /^(Mesh|Shape)$/,
	Deformer: /^(Skin|Cluster|BlendShape|BlendShapeChannel)$/,
	NodeAttribute: /^(|Null|LimbNode|Limb|Root|Marker|OpticalMarker|[IF]KEffector|Camera|CameraSwitcher|Light|LodGroup)$/,
	// In version 6100, a model is its own geometry.
	Model: /^(?!Nurb|Patch|Line$|TrimNurb)/,
};

export function warnOfSkipped(file: FbxFile, takes: readonly Take[]): void {
	for (const object of file.objects.values()) {
		const { kind, type } = object;
		const isRead = READ_KINDS.test(kind) && (READ_TYPES[kind]?.test(type) ?? true);
		if (kind === 'Model' && file.tree.version >= 7000) warnOfModel(object);
		else if (!isRead && !BOOKKEEPING.test(kind) && !EDITOR_KINDS.test(kind)) {
			const what = kind === 'Constraint' || !type ? kind : type;
			object.warn(
				'FBX_OBJECT_UNSUPPORTED',
				`Objects of the kind ${JSON.stringify(what.slice(0, 40))}, which have no equivalent in glTF, are skipped`,
			);
		} else if (kind === 'Model') warnOfModel(object);
		else if (kind === 'Geometry' && type === 'Mesh') warnOfGeometry(object);
	}
	for (const take of takes) {
		for (const [object, properties] of take.drivers) {
			for (const [property, drivers] of properties) {
				if (isViewport(object) || !drivers.some(({ curves }) => curves.some((curve) => curve?.varies))) continue;
				const name = `${object.title || object.kind}.${property}`;
				if (!take.used.has(drivers))
					object.warn('FBX_CURVE_DROPPED', 'Curves on anything but transforms and blend shapes are skipped', name);
				else if (property === 'Lcl Rotation' && object.number('QuaternionInterpolate'))
					object.warn('FBX_CURVE_DROPPED', 'Angles are interpolated one by one, and not as quaternions, on');
			}
		}
	}
}

function warnOfModel(model: FbxObject): void {
	if (isViewport(model)) return;
	const isHidden = model.number('Visibility') === 0 || model.number('Show') === 0;
	if (isHidden && model.sourcesOf('Geometry').length > 0) model.warn('FBX_NODE_HIDDEN', 'Hidden meshes are shown');
	if (model.type === 'LodGroup') model.warn('FBX_NODE_HIDDEN', 'All levels of detail are shown at once below');
	if (model.sources.some(({ property }) => property === 'LookAtProperty'))
		model.warn('FBX_OBJECT_UNSUPPORTED', 'Look-at targets are left out, so these objects keep their own rotation');
}

function warnOfGeometry(geometry: FbxObject): void {
	if (geometry.targetsOf('Model').length === 0)
		geometry.warn('FBX_OBJECT_UNSUPPORTED', 'Geometries that no model shows are skipped');
	for (const { name } of geometry.record.children) {
		if (/^LayerElement(UserData|Hole|EdgeCrease|VertexCrease|\w+UV)$/.test(name))
			geometry.warn('FBX_LAYER_DROPPED', `${name} is skipped in`);
	}
}

/** The names of what only an editor has a use for: viewports, sets, display layers, poses and control rigs. */
export function listEditorObjects(file: FbxFile): string[] {
	const isListed = (object: FbxObject) =>
		object.kind === 'Model' ? isViewport(object) : EDITOR_KINDS.test(object.kind) && object.type !== 'BindPose';
	return [...file.objects.values()]
		.filter(isListed)
		.map((object) => object.label || textOf(object.record, 2) || object.kind);
}
