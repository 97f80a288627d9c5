"""Sorts the selected objects into weighted cloth, bare cloth and props, and refuses what would export wrongly."""

from collections.abc import Iterator

from bpy.types import Context, Modifier, Object

from ..program import Report, RigError
from .clips import list_animated

GEOMETRY = ("MESH", "CURVE", "SURFACE", "FONT")


def list_lineage(item: Object | None) -> Iterator[Object]:
    while item:
        yield item
        item = item.parent


def is_prop(item: Object) -> bool:
    return any(each.parent and each.parent_type == "BONE" for each in list_lineage(item))


def binding_of(item: Object) -> Modifier | None:
    return next((each for each in item.modifiers if each.type == "ARMATURE" and each.object), None)


def has_modifiers(item: Object) -> bool:
    return any(each.type != "ARMATURE" and each.show_viewport for each in item.modifiers)


def count_weighted(item: Object, armature: Object) -> int:
    bones = {bone.name for bone in armature.data.bones if bone.use_deform}
    groups = {group.index for group in item.vertex_groups if group.name in bones}
    return sum(any(each.group in groups and each.weight > 0 for each in vertex.groups) for vertex in item.data.vertices)


class Selection:
    def __init__(self, context: Context, report: Report) -> None:
        project = context.scene.gltf_rig
        reference = {node.item for node in project.reference if node.item}
        selected = [item for item in context.selected_objects if item not in reference]
        self.meshes = [item for item in selected if item.type in GEOMETRY]
        if not self.meshes:
            raise RigError("Select the meshes of the garment or the prop.")
        for item in self.meshes:
            item.update_from_editmode()
            check_modifiers(item)

        self.weighted = [item for item in self.meshes if is_weighted(item, project.replace_weights, report)]
        bare = [item for item in self.meshes if item not in self.weighted and not is_prop(item)]
        self.needs_fit = bool(bare or (self.weighted and project.replace_weights))

        # With the armatures and the empties that they hang on.
        needed = [*selected, *(binding_of(item).object for item in self.weighted)]
        holders = {each for item in needed for each in list_lineage(item.parent) if each.type in ("ARMATURE", "EMPTY")}
        self.objects = {*needed, *holders}
        for item in self.objects:
            if item.parent and item.parent not in self.objects and is_prop(item):
                raise RigError(
                    f'"{item.name}" is parented to "{item.parent.name}", which is not exported. '
                    "Select that too, or parent it to a bone."
                )

        self.armatures = [item for item in self.objects if item.type == "ARMATURE"]
        check_one_copy(self.armatures, reference)
        # The body's clips are in the skeleton file already, and take long to export.
        bones = sum(len(item.data.bones) for item in reference if item.type == "ARMATURE")
        has_own_bones = bones > project.bone_count or not reference.issuperset(self.armatures)
        self.is_animated = has_own_bones or any(any(list_animated(item)) for item in self.objects - reference)


def check_one_copy(armatures: list[Object], reference: set[Object]) -> None:
    for original in (item for item in reference if item.type == "ARMATURE"):
        bones = set(original.data.bones.keys())
        copies = sorted(f'"{item.name}"' for item in armatures if bones <= set(item.data.bones.keys()))
        if len(copies) > 1 and any(item not in reference for item in armatures):
            raise RigError(f"The selection is on copies of one armature: {', '.join(copies)}. Export each on its own.")


def check_modifiers(item: Object) -> None:
    if not has_modifiers(item):
        return
    if item.type != "MESH":
        raise RigError(f'"{item.name}" has modifiers, but is not a mesh. Convert it with Object > Convert > Mesh.')
    if item.data.shape_keys:
        raise RigError(
            f'"{item.name}" has both modifiers and shape keys, which Blender cannot export together. '
            "Turn its modifiers off in the viewport, or remove its shape keys."
        )


def is_weighted(item: Object, is_refitted: bool, report: Report) -> bool:
    binding = binding_of(item)
    count = count_weighted(item, binding.object) if binding and item.type == "MESH" else 0
    if count == 0:
        return False
    missing = len(item.data.vertices) - count
    if missing and is_refitted:
        return False
    if missing:
        raise RigError(
            f'"{item.name}" has no weight on {missing} of its vertices. Paint them, or tick Replace Weights.'
        )
    if item.parent_type == "BONE" and item.parent:
        raise RigError(f'"{item.name}" has weights and is parented to a bone too. Parent it to the armature instead.')
    if binding.use_deform_preserve_volume or binding.use_bone_envelopes:
        report({"WARNING"}, f'glTF has no Preserve Volume or Bone Envelopes, so "{item.name}" will deform differently.')
    return True
