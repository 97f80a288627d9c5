"""A glTF node has a translation, a rotation and a scale. Blender's exporter drops any shear that is left over."""

from bpy.types import Object
from mathutils import Matrix

# The cosine between two axes. Rounding to 32 bits stays well below it.
LEAST_SHEAR = 1e-4


def describe_shear(item: Object) -> str | None:
    parent = item.parent.matrix_world if item.parent else Matrix.Identity(4)
    if item.parent and item.parent_type == "BONE" and item.parent_bone in item.parent.pose.bones:
        parent = parent @ item.parent.pose.bones[item.parent_bone].matrix
    x, y, z = (axis.normalized() for axis in (parent.inverted_safe() @ item.matrix_world).to_3x3().col)
    if max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) < LEAST_SHEAR:
        return None
    return (
        f'"{item.name}" is rotated under a non-uniform scale, which glTF cannot store, so its shape will differ. '
        "Use Object > Apply > Scale on its parent."
    )
