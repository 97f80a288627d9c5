"""The buttons of the articulation panel. Each acts on the active object, or in Pose Mode on the active bone."""

from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Operator, PropertyGroup

from .axes import STAGE_TYPES, Holder, is_turned, kind_of, label_of
from .properties import add_named, editing

# The least, the initial and the greatest value of a new stage.
RANGES = {"Translate": (-1, 0, 1), "Rotate": (-180, 0, 180), "Scale": (0, 1, 2)}


def active_holder(context: Context) -> Holder | None:
    return context.active_pose_bone if context.mode == "POSE" else context.object


def active_articulation(context: Context) -> PropertyGroup | None:
    holder = active_holder(context)
    return holder and context.scene.gltf_rig_model.articulations.get(holder.gltf_rig_node.articulation)


class Edit:
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_holder(context) is not None

    def execute(self, context: Context) -> set[str]:
        with editing():
            self.edit(context)
        return {"FINISHED"}


class StageEdit(Edit):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_articulation(context) is not None


class AddArticulation(Edit, Operator):
    """Make a new articulation for this part"""

    bl_idname = "gltf_rig.add_articulation"
    bl_label = "New Articulation"

    def edit(self, context: Context) -> None:
        holder = active_holder(context)
        holder.gltf_rig_node.articulation = add_named(context.scene.gltf_rig_model.articulations, holder.name).name


class AddSolarPanelGroup(Edit, Operator):
    """Make a new group of solar panels for this part"""

    bl_idname = "gltf_rig.add_solar_panel_group"
    bl_label = "New Solar Panel Group"

    def edit(self, context: Context) -> None:
        holder = active_holder(context)
        group = add_named(context.scene.gltf_rig_model.solar_panel_groups, holder.name)
        holder.gltf_rig_node.solar_panel_group = group.name


class AddStage(StageEdit, Operator):
    """Add a stage: one more way in which the part can move"""

    bl_idname = "gltf_rig.add_stage"
    bl_label = "Add Stage"

    type: EnumProperty(name="Type", items=[(each, each, "") for each in STAGE_TYPES], default="yRotate")

    def edit(self, context: Context) -> None:
        label = label_of(self.type, is_turned(active_holder(context)))
        stage = add_named(active_articulation(context).stages, label.replace(" ", "").replace("-", ""))
        stage.type = self.type
        stage.minimum, stage.initial, stage.maximum = RANGES[kind_of(self.type)]


class RemoveStage(StageEdit, Operator):
    """Remove this stage"""

    bl_idname = "gltf_rig.remove_stage"
    bl_label = "Remove Stage"

    index: IntProperty(min=0)

    def edit(self, context: Context) -> None:
        active_articulation(context).stages.remove(self.index)


class RaiseStage(StageEdit, Operator):
    """Put this stage before the one above it. An earlier stage carries the later ones"""

    bl_idname = "gltf_rig.raise_stage"
    bl_label = "Move Stage Up"

    index: IntProperty(min=0)

    def edit(self, context: Context) -> None:
        active_articulation(context).stages.move(self.index, max(0, self.index - 1))


class ResetPreview(Edit, Operator):
    """Show every stage at its initial value"""

    bl_idname = "gltf_rig.reset_preview"
    bl_label = "Reset"

    def edit(self, context: Context) -> None:
        for articulation in context.scene.gltf_rig_model.articulations:
            for stage in articulation.stages:
                stage.value = stage.initial


CLASSES = (AddArticulation, AddSolarPanelGroup, AddStage, RemoveStage, RaiseStage, ResetPreview)
