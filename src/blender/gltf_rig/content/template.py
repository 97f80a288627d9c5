"""Sets a scene up for one skeleton."""

from collections.abc import Iterator
from math import isclose
from pathlib import Path

import bpy
from bpy.types import Collection, Object, Scene

from ..articulation import preview
from ..program import Program, RigError
from .importing import activate, all_or_nothing, import_model, move_into

POSED, SHOWN = "posed.glb", "shown.glb"


def pose_for_binding(program: Program, skeleton: Path) -> None:
    """Writes POSED. Blender's own guess at a bind pose misses the top joint's, and fails where skins disagree."""
    try:
        outcome = program.write("skeleton", "rest", skeleton, "--pose", "bind", "-o", POSED)
    except RigError as error:
        outcome = program.write("convert", skeleton, "-o", POSED)
        program.report(
            {"WARNING"}, f"The body is shown in its rest pose, because its bind pose is not available: {error}"
        )
    program.relay(outcome, lambda code: code != "CLIP_HOLDS_POSE")


def list_body_parts(program: Program, source: Path, avatar: dict | None) -> list[dict] | None:
    """A body without ids has those that an export will make for it. None if it can have none."""
    if avatar and avatar["hasBodyIds"]:
        return avatar["bodyParts"]
    try:
        program.relay(program.write("split", source, "--skeleton-only", "--body-ids", "auto", "-o", "parts"))
    except RigError as error:
        program.report({"WARNING"}, f"No part of this body can be hidden: {error}")
        return None
    return program.inspect("parts/skeleton.glb")["avatar"]["bodyParts"]


def set_up(program: Program, scene: Scene, source: Path) -> None:
    project = scene.gltf_rig
    if any(node.item and node.item.name in scene.objects for node in project.reference):
        raise RigError("This scene has a template already. Start a new file or a new scene for another.")
    summary = program.inspect(source)
    avatar = summary["avatar"]
    if avatar and avatar["role"] == "content":
        raise RigError(f'"{source.name}" is a content file. Make a template of its skeleton file, and open it there.')
    if not summary["joints"]:
        raise RigError(f'"{source.name}" has no skin, so it has no skeleton to make content for.')
    parts = list_body_parts(program, source, avatar)
    pose_for_binding(program, source)
    if avatar:
        program.relay(program.write("merge", POSED, "-o", SHOWN))

    with all_or_nothing():
        imported = import_model(program.folder / (SHOWN if avatar else POSED))
        move_into(add_collection(scene, "Reference"), imported.objects.values())
        project.garment = add_collection(scene, "Garment")
    for each in (project.reference, project.clips, project.parts):
        each.clear()
    for key, item in imported.objects.items():
        lock(item)
        node = project.reference.add()
        node.name, node.item = key, item
    for name in imported.clips:
        project.clips.add().name = name
    for each in parts or ():
        part = project.parts.add()
        part.name, part.body_id = each["name"], each["id"]
    armatures = [item for item in imported.objects.values() if item.type == "ARMATURE"]
    project.bone_count = sum(len(item.data.bones) for item in armatures)
    project.skeleton, project.is_plain, project.clip = str(source), avatar is None, ""
    project.hide = "TICKED" if parts is None else "AUTO"
    note_places(scene)
    activate(project.garment)
    warn_of_scaled_bones(program, armatures)
    program.report({"INFO"}, f'Made a template of "{source.name}". Save it, and model in the collection "Garment".')


def add_collection(scene: Scene, name: str) -> Collection:
    collection = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    return collection


def lock(item: Object) -> None:
    """An armature can still be selected, to parent things to it."""
    item.select_set(False)
    item.lock_location = item.lock_rotation = item.lock_scale = (True, True, True)
    item.hide_select = item.type == "MESH"
    if item.type == "ARMATURE":
        item.show_in_front = True
        item.data.display_type = "STICK"


def place_of(item: Object) -> list[float]:
    return [part for row in item.matrix_world for part in row]


def note_places(scene: Scene) -> None:
    preview.clear()
    for node in scene.gltf_rig.reference:
        node.place = place_of(node.item)
    preview.rebuild()


def list_moved(scene: Scene) -> Iterator[Object]:
    """The armatures that are no longer where the skeleton file has them."""
    for node in scene.gltf_rig.reference:
        if node.item and node.item.type == "ARMATURE" and node.is_property_set("place"):
            pairs = zip(node.place, place_of(node.item), strict=True)
            if not all(isclose(old, new, rel_tol=1e-4, abs_tol=1e-5) for old, new in pairs):
                yield node.item


def warn_of_scaled_bones(program: Program, armatures: list[Object]) -> None:
    """Blender's rest pose has no scale, so the importer keeps that in the pose."""
    bones = (bone for item in armatures for bone in item.pose.bones)
    scaled = next((bone for bone in bones if any(abs(part - 1) > 1e-3 for part in bone.scale)), None)
    if scaled:
        program.report(
            {"WARNING"},
            f'The bone "{scaled.name}" is scaled, so a mesh changes size when it is bound to the armature in Blender. '
            "To keep its size, export it without weights, and open that file to paint them.",
        )
