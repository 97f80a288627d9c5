"""Hooks that give Blender's glTF importer the two extensions."""

import json
from types import SimpleNamespace
from typing import Any

import bpy

from .alert import alert
from .axes import ARTICULATIONS, STK_METADATA, Holder, kind_of
from .properties import add_named, editing


def block_of(owner: Any, extension: str) -> dict:
    return (owner.extensions or {}).get(extension) or {}


class ArticulationReader:
    # The importer refuses a file that requires an extension, unless it is listed so.
    extensions = tuple(SimpleNamespace(name=name, required=True) for name in (ARTICULATIONS, STK_METADATA))

    def gather_import_gltf_before_hook(self, gltf: Any) -> None:
        """Stages and attach points go by a joint's axes, which every other setting of Bone Dir turns."""
        nodes = gltf.data.nodes or []
        marked = [index for index, node in enumerate(nodes) if block_of(node, ARTICULATIONS)]
        if marked and gltf.data.skins:
            gltf.import_settings["bone_heuristic"] = "BLENDER"

    def gather_import_scene_after_animation_hook(self, _gltf_scene: Any, scene: bpy.types.Scene, gltf: Any) -> None:
        if not {ARTICULATIONS, STK_METADATA} & {*(gltf.data.extensions_used or ()), *(gltf.data.extensions or ())}:
            return
        try:
            with editing():
                read_model(gltf, scene.gltf_rig_model)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            alert(f'Not all articulations were read. "gltf-rig check" says what is wrong with the file. ({error!r})')


def read_model(gltf: Any, model: bpy.types.PropertyGroup) -> None:
    # By the file's names. The scene may have had one of them before.
    articulations = {
        each["name"]: read_articulation(each, model)
        for each in block_of(gltf.data, ARTICULATIONS).get("articulations", ())
    }
    groups = {
        each["name"]: read_group(each, model) for each in block_of(gltf.data, STK_METADATA).get("solarPanelGroups", ())
    }
    for index, node in enumerate(gltf.data.nodes or ()):
        motion, metadata = block_of(node, ARTICULATIONS), block_of(node, STK_METADATA)
        if not motion and not metadata:
            continue
        settings = holder_of(gltf, index).gltf_rig_node
        settings.is_attach_point = motion.get("isAttachPoint", False)
        if "articulationName" in motion:
            settings.articulation = articulations[motion["articulationName"]]
        # The importer moves the mesh of a joint, or of the node that becomes an armature, to a new object.
        mesh = next((key for key in (f"{index}.mesh", f"{index}.skinned") if key in gltf.vnodes), index)
        settings = holder_of(gltf, mesh).gltf_rig_node
        settings.no_obscuration = metadata.get("noObscuration", False)
        if "solarPanelGroupName" in metadata:
            settings.solar_panel_group = groups[metadata["solarPanelGroupName"]]


def holder_of(gltf: Any, key: int | str) -> Holder:
    vnode = gltf.vnodes[key]
    if vnode.type == vnode.Bone:
        return gltf.vnodes[vnode.bone_arma].blender_object.pose.bones[vnode.blender_bone_name]
    return vnode.blender_object


def read_named(definition: dict, items: bpy.types.bpy_prop_collection) -> bpy.types.PropertyGroup:
    item = add_named(items, definition["name"])
    if item.name != definition["name"]:
        alert(f'"{definition["name"]}" is now "{item.name}", because a name must be unique and have no spaces.')
    if "extras" in definition:
        item.extras = json.dumps(definition["extras"])
    return item


def read_articulation(definition: dict, model: bpy.types.PropertyGroup) -> str:
    articulation = read_named(definition, model.articulations)
    for each in definition["stages"]:
        stage = read_named(each, articulation.stages)
        stage.type = each["type"]
        # The importer divides the model's lengths by the scene's unit.
        unit = model.id_data.unit_settings.scale_length if kind_of(stage.type) == "Translate" else 1
        stage.minimum, stage.maximum, stage.initial = (
            each[key] / unit for key in ("minimumValue", "maximumValue", "initialValue")
        )
    if "pointingVector" in definition:
        articulation.use_pointing = True
        articulation.pointing = definition["pointingVector"]
    return articulation.name


def read_group(definition: dict, model: bpy.types.PropertyGroup) -> str:
    group = read_named(definition, model.solar_panel_groups)
    group.efficiency = definition["efficiency"]
    return group.name
