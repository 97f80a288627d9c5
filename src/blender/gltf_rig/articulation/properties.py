"""What a .blend file keeps. The scene has the definitions, and objects and bones name them, as nodes do in glTF."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from . import preview
from .axes import STAGE_TYPES, kind_of, label_of, to_y_up, to_z_up

edits_under_way: list[None] = []


@contextmanager
def editing() -> Iterator[None]:
    """Holds back the properties' own updates, and rebuilds the preview once at the end."""
    edits_under_way.append(None)
    try:
        yield
    finally:
        edits_under_way.pop()
        if not edits_under_way:
            preview.rebuild()


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """The extensions allow no white space in a name."""
    stem, taken = re.sub(r"\s+", "_", wanted.strip()) or "Unnamed", set(taken)
    names = (stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def on_rename(item: PropertyGroup, _context: Context) -> None:
    """Keeps a name apart from its siblings', and the objects and bones that had the old one."""
    if edits_under_way:
        return
    siblings = item.id_data.path_resolve(item.path_from_id().rpartition("[")[0])
    with editing():
        old = item.old_name
        item.name = item.old_name = free_name(item.name, (each.name for each in siblings if each != item))
        for holder in preview.list_holders(item.id_data) if old and item.NAMED_BY else ():
            if getattr(holder.gltf_rig_node, item.NAMED_BY) == old:
                setattr(holder.gltf_rig_node, item.NAMED_BY, item.name)


def on_structure(_item: PropertyGroup, _context: Context) -> None:
    if not edits_under_way:
        preview.rebuild()


def on_value(stage: PropertyGroup, _context: Context) -> None:
    if not edits_under_way:
        preview.move(stage.id_data)


def add_named(items: bpy.types.bpy_prop_collection, wanted: str) -> PropertyGroup:
    """To be called while `editing`."""
    name = free_name(wanted, items.keys())
    item = items.add()
    item.name = item.old_name = name
    return item


class Named:
    # The property of a `Node` that refers to this kind of item.
    NAMED_BY = ""

    name: StringProperty(name="Name", update=on_rename)
    old_name: StringProperty(options={"HIDDEN"})
    extras: StringProperty(description="The extras of the imported file, as JSON", options={"HIDDEN"})


def list_types(turned: bool) -> list[tuple[str, str, str]]:
    return [(each, label_of(each, turned), f"In the file it is {each}") for each in STAGE_TYPES]


def number(name: str, description: str, **options: object) -> object:
    return FloatProperty(name=name, description=description, precision=3, options=set(), **options)


class Stage(Named, PropertyGroup):
    def clamp(self, value: float) -> float:
        return min(max(value, self.minimum), self.maximum)

    def on_limit(self, context: Context) -> None:
        if not edits_under_way and self.minimum <= self.maximum and self.initial != self.clamp(self.initial):
            self.initial = self.clamp(self.initial)
        on_value(self, context)

    def on_minimum(self, context: Context) -> None:
        if not edits_under_way and self.maximum < self.minimum:
            self.maximum = self.minimum
        self.on_limit(context)

    def on_maximum(self, context: Context) -> None:
        if not edits_under_way and self.minimum > self.maximum:
            self.minimum = self.maximum
        self.on_limit(context)

    def on_initial(self, context: Context) -> None:
        self.shown = self.initial
        self.on_limit(context)

    def get_value(self) -> float:
        return self.clamp(self.shown)

    def set_value(self, value: float) -> None:
        self.shown = self.clamp(value)

    def get_share(self) -> float:
        span = self.maximum - self.minimum
        return 100 * (self.value - self.minimum) / span if span else 0

    def set_share(self, share: float) -> None:
        self.value = self.minimum + share / 100 * (self.maximum - self.minimum)

    def get_type(self) -> int:
        return STAGE_TYPES.index(self.type)

    def set_type(self, index: int) -> None:
        self.type = STAGE_TYPES[index]

    type: EnumProperty(name="Type", items=list_types(False), options=set(), update=on_value)
    object_type: EnumProperty(name="Type", items=list_types(True), options=set(), get=get_type, set=set_type)
    minimum: number("Min", "The minimum value. Angles are in degrees", update=on_minimum)
    maximum: number("Max", "The maximum value. Angles are in degrees", update=on_maximum)
    initial: number("Initial", "The value that a viewer starts with", update=on_initial)
    shown: FloatProperty(options={"HIDDEN"}, update=on_value)
    value: number("Value", "The value that is previewed. It is not exported", get=get_value, set=set_value)
    # A slider's range cannot differ from one stage to the next, so it shows a share of the limits.
    share: FloatProperty(
        name="Preview",
        description="Move the part between its limits. This is not exported",
        subtype="PERCENTAGE",
        min=0,
        max=100,
        precision=0,
        options=set(),
        get=get_share,
        set=set_share,
    )


class Articulation(Named, PropertyGroup):
    NAMED_BY = "articulation"

    def can_point(self) -> bool:
        return sum(kind_of(stage.type) == "Rotate" for stage in self.stages) in (1, 2) and any(self.pointing)

    def get_pointing(self) -> tuple[float, float, float]:
        return to_z_up(self.pointing)

    def set_pointing(self, vector: tuple[float, float, float]) -> None:
        self.pointing = to_y_up(vector)

    stages: CollectionProperty(type=Stage)
    use_pointing: BoolProperty(
        name="Pointing Vector", description="Let the part be aimed at a target, as a dish is", options=set()
    )
    pointing: FloatVectorProperty(name="Pointing Vector", default=(0, 0, 1), options=set())
    object_pointing: FloatVectorProperty(name="Pointing Vector", options=set(), get=get_pointing, set=set_pointing)


class SolarPanelGroup(Named, PropertyGroup):
    NAMED_BY = "solar_panel_group"

    efficiency: number(
        "Efficiency",
        "The percentage of light that is converted to power",
        subtype="PERCENTAGE",
        default=14,
        min=0,
        max=100,
    )


class Model(PropertyGroup):
    articulations: CollectionProperty(type=Articulation)
    solar_panel_groups: CollectionProperty(type=SolarPanelGroup)
    show_preview: BoolProperty(
        name="Preview",
        description="Show every stage at its preview value. Turn this off to place parts and to apply transforms",
        default=True,
        options=set(),
        update=on_structure,
    )


class Node(PropertyGroup):
    articulation: StringProperty(
        name="Articulation", description="Parts that use the same articulation move together", update=on_structure
    )
    is_attach_point: BoolProperty(name="Attach Point", description="Other models can be mounted here", options=set())
    solar_panel_group: StringProperty(name="Solar Panels", description="The group of solar panels that this is in")
    no_obscuration: BoolProperty(name="No Obscuration", description="Sensors see through this part", options=set())


CLASSES = (Stage, Articulation, SolarPanelGroup, Model, Node)
