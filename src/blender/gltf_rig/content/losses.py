"""Names what the viewport shows and a content file cannot hold. Blender's exporter drops all of it without a word."""

from collections.abc import Iterator

from bpy.types import Context, Object

from ..shear import describe_shear
from .selection import Selection, binding_of, count_weighted, is_prop, list_lineage
from .template import list_moved

FOLLOWING = ("CHILD_OF", "ARMATURE", "COPY_TRANSFORMS", "COPY_LOCATION", "COPY_ROTATION")


def list_losses(context: Context, selection: Selection) -> Iterator[str]:
    """For a scene that is ready for the exporter, but for its modifiers."""
    for item in list_moved(context.scene):
        yield (
            f'"{item.name}" has been moved, turned or scaled, so the content may not sit on the body as it does here. '
            "Put it back, or make the template again."
        )
    instancers = {each.parent.original for each in context.evaluated_depsgraph_get().object_instances if each.parent}
    armatures = [node.item for node in context.scene.gltf_rig.reference if node.item and node.item.type == "ARMATURE"]
    for item in sorted(selection.objects, key=lambda each: each.name):
        if item.type == "MESH" and item in instancers:
            yield (
                f'The instances on "{item.name}" are left out. '
                "Add a Realize Instances node, or use Object > Apply > Make Instances Real."
            )
        if item.type != "ARMATURE" and follows_bone(item):
            yield f'"{item.name}" follows a bone by a constraint, which glTF lacks. Parent it to the bone instead.'
        if item in selection.weighted:
            yield from list_binding_losses(item)
        elif shear := describe_shear(item):
            yield shear
        if item.type == "MESH":
            yield from list_masked_shapes(item)
            if not binding_of(item) and not is_prop(item) and any(count_weighted(item, each) for each in armatures):
                yield f'"{item.name}" has no Armature modifier, so its weights are replaced. Add one to keep them.'


def follows_bone(item: Object) -> bool:
    constraints = (each for holder in list_lineage(item) for each in holder.constraints)
    active = (each for each in constraints if each.type in FOLLOWING and not each.mute and each.influence > 0)
    return any(getattr(aim, "subtarget", "") for each in active for aim in getattr(each, "targets", (each,)))


def list_binding_losses(item: Object) -> Iterator[str]:
    bindings = [each for each in item.modifiers if each.type == "ARMATURE" and each.object]
    if len(bindings) > 1 or bindings[0].vertex_group or not bindings[0].use_vertex_groups:
        yield f'glTF skins a mesh once, by its weights alone, so "{item.name}" will deform differently.'


def list_masked_shapes(item: Object) -> Iterator[str]:
    for key in item.data.shape_keys.key_blocks[1:] if item.data.shape_keys else ():
        if key.vertex_group and not key.mute:
            yield (
                f'The shape key "{key.name}" of "{item.name}" is exported without its vertex group. '
                "Replace it with New Shape from Mix."
            )
