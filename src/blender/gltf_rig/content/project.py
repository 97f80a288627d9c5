"""What a template keeps in its scene."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from . import clips


class BodyPart(PropertyGroup):
    body_id: IntProperty()
    hidden: BoolProperty(name="Hidden", description="Hide this part of the body under the content", options=set())


class Clip(PropertyGroup):
    """Its name is that of the NLA tracks that hold it."""


class ReferenceNode(PropertyGroup):
    """Its name is the importer's key for a node of the skeleton file."""

    item: PointerProperty(type=bpy.types.Object)
    place: FloatVectorProperty(size=16, description="Its world matrix when the template was made")


class Project(PropertyGroup):
    def on_clip(self, _context: Context) -> None:
        clips.play(self.id_data, self.clip)

    def tick(self, body_ids: list[int]) -> None:
        """Ticks these parts and no others. An id that the skeleton file has no name for is added to the list."""
        for body_id in sorted(set(body_ids) - {part.body_id for part in self.parts}):
            part = self.parts.add()
            part.name, part.body_id = f"Part {body_id}", body_id
        for part in self.parts:
            part.hidden = part.body_id in body_ids

    skeleton: StringProperty(
        name="Skeleton", description="The skeleton file or the character of this template", subtype="FILE_PATH"
    )
    is_plain: BoolProperty(
        description="Whether the source is a plain character, from which a skeleton file must be made"
    )
    reference: CollectionProperty(type=ReferenceNode)
    bone_count: IntProperty(description="Of the skeleton file. The artist may add more")
    garment: PointerProperty(type=bpy.types.Collection)
    clips: CollectionProperty(type=Clip)
    clip: StringProperty(name="Clip", description="The clip to play. With none, the bind pose is shown", update=on_clip)
    parts: CollectionProperty(type=BodyPart)
    hide: EnumProperty(
        name="Hide",
        items=(
            ("AUTO", "Covered", "Work out which body parts the content covers, and hide those"),
            ("TICKED", "Ticked", "Hide the body parts that are ticked"),
        ),
        options=set(),
    )
    replace_weights: BoolProperty(
        name="Replace Weights",
        description="Transfer the body's weights even to meshes that have their own",
        options=set(),
    )
    author: StringProperty(name="Author", description="Who made the content")
    license: StringProperty(name="Licence", description="The licence of the content, such as CC-BY-4.0")
    copyright: StringProperty(
        name="Copyright", description="A copyright notice, which is copied into every avatar that wears this content"
    )


CLASSES = (BodyPart, Clip, ReferenceNode, Project)
