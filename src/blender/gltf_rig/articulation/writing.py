"""Hooks that give Blender's glTF exporter the two extensions."""

import json
from typing import Any

import bpy
import numpy
from bpy.types import PropertyGroup
from mathutils import Vector

from ..shear import describe_shear
from .alert import alert
from .axes import ARTICULATIONS, STK_METADATA, Holder, is_turned, to_z_up, turned_type
from .properties import free_name


class ArticulationWriter:
    """The exporter makes one for each export. Only the definitions that an exported node names are written."""

    def __init__(self) -> None:
        self.articulations: dict[object, dict] = {}
        self.groups: dict[object, dict] = {}

    def gather_node_hook(self, node: Any, item: object, settings: dict) -> None:
        # Since Blender 4.1 a node may stand for a collection or an instance instead.
        if isinstance(item, bpy.types.Object):
            self.describe(node, item.original, is_turned(item) and not settings["gltf_yup"])
            if bpy.context.scene.gltf_rig_model.articulations and node.skin is None:
                warn_of_shear(item.original)

    def gather_joint_hook(self, node: Any, bone: bpy.types.PoseBone | None, _settings: dict) -> None:
        if bone is not None and node.name == bone.name:
            self.describe(node, bone, False)

    def gather_scene_hook(self, scene: Any, _blender_scene: bpy.types.Scene, _settings: dict) -> None:
        drop_own_extras(scene)

    def gather_gltf_extensions_hook(self, gltf: Any, _settings: dict) -> None:
        add_block(gltf, ARTICULATIONS, {"articulations": list(self.articulations.values())})
        add_block(gltf, STK_METADATA, {"solarPanelGroups": list(self.groups.values())})

    def describe(self, node: Any, holder: Holder, is_z_up: bool) -> None:
        drop_own_extras(node)
        own = holder.gltf_rig_node
        articulation = find_definition(holder, "articulations", own.articulation)
        group = find_definition(holder, "solar_panel_groups", own.solar_panel_group)
        motion = {"isAttachPoint": own.is_attach_point}
        metadata = {"noObscuration": own.no_obscuration}
        if articulation and articulation.stages:
            key = (articulation.as_pointer(), is_z_up)
            if key not in self.articulations:
                enter(self.articulations, key, define_articulation(articulation, is_z_up))
            motion["articulationName"] = self.articulations[key]["name"]
        if group:
            key = group.as_pointer()
            if key not in self.groups:
                enter(self.groups, key, define(group, efficiency=shortest(group.efficiency)))
            metadata["solarPanelGroupName"] = self.groups[key]["name"]
        add_block(node, ARTICULATIONS, motion)
        add_block(node, STK_METADATA, metadata)


def warn_of_shear(item: bpy.types.Object) -> None:
    if shear := describe_shear(item):
        alert(shear)


def find_definition(holder: Holder, kind: str, name: str) -> PropertyGroup | None:
    if not name:
        return None
    scenes = (*holder.id_data.users_scene, bpy.context.scene)
    found = next(filter(None, (getattr(scene.gltf_rig_model, kind).get(name) for scene in scenes)), None)
    if found is None:
        alert(f'"{holder.name}" names "{name}", which its scene does not define, so that reference is not exported.')
    return found


def enter(definitions: dict[object, dict], key: object, definition: dict) -> None:
    """Two scenes may each have a definition of one name."""
    definition["name"] = free_name(definition["name"], (each["name"] for each in definitions.values()))
    definitions[key] = definition


def add_block(owner: Any, extension: str, members: dict) -> None:
    # The glTF add-on may be enabled after this one.
    from io_scene_gltf2.io.com.gltf2_io_extensions import Extension

    given = {key: value for key, value in members.items() if value}
    if given:
        owner.extensions = {**(owner.extensions or {}), extension: Extension(extension, given, required=False)}


def drop_own_extras(owner: Any) -> None:
    """Include > Custom Properties would write the add-on's settings too, with the path of the skeleton file."""
    if isinstance(owner.extras, dict):
        owner.extras = {key: value for key, value in owner.extras.items() if not key.startswith("gltf_rig")} or None


def shortest(value: float) -> float:
    """Blender keeps 32 bits, which would write 0.15 as 0.15000000596046448."""
    return float(str(numpy.float32(value)))


def define(item: PropertyGroup, **members: object) -> dict:
    return {"name": item.name, **members, **({"extras": json.loads(item.extras)} if item.extras else {})}


def define_articulation(articulation: PropertyGroup, is_z_up: bool) -> dict:
    definition = define(articulation, stages=[define_stage(stage, is_z_up) for stage in articulation.stages])
    if articulation.use_pointing and articulation.can_point():
        vector = Vector(to_z_up(articulation.pointing) if is_z_up else articulation.pointing)
        definition["pointingVector"] = [shortest(part) for part in vector.normalized()]
    elif articulation.use_pointing:
        alert(
            f'The pointing vector of "{articulation.name}" is left out. '
            "It needs a non-zero length, and 1 or 2 rotation stages."
        )
    return definition


def define_stage(stage: PropertyGroup, is_z_up: bool) -> dict:
    stage_type, sign = turned_type(stage.type) if is_z_up else (stage.type, 1)
    least, most = sorted(shortest(sign * limit) for limit in (stage.minimum, stage.maximum))
    initial = shortest(sign * stage.initial)
    return define(stage, type=stage_type, minimumValue=least, maximumValue=most, initialValue=initial)
