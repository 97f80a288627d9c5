"""The articulation panel. It names axes as Blender shows them on the active object or bone."""

from bpy.types import Context, Menu, Panel, PropertyGroup, UILayout

from .axes import STAGE_TYPES, is_turned, label_of
from .operators import active_articulation, active_holder


class AddStageMenu(Menu):
    bl_idname = "GLTF_RIG_MT_add_stage"
    bl_label = "Add Stage"

    def draw(self, context: Context) -> None:
        turned = is_turned(active_holder(context))
        for each in STAGE_TYPES:
            self.layout.operator("gltf_rig.add_stage", text=label_of(each, turned)).type = each


class ArticulationPanel(Panel):
    bl_idname = "GLTF_RIG_PT_articulation"
    bl_label = "Articulation"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "glTF Rig"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_holder(context) is not None

    def draw(self, context: Context) -> None:
        layout, model, holder = self.layout, context.scene.gltf_rig_model, active_holder(context)
        node = holder.gltf_rig_node
        row = layout.row(align=True)
        row.prop(model, "show_preview", toggle=True)
        row.operator("gltf_rig.reset_preview")

        row = layout.row(align=True)
        row.prop_search(node, "articulation", model, "articulations", text="", icon="CON_ROTLIMIT")
        row.operator("gltf_rig.add_articulation", text="", icon="ADD")
        articulation = active_articulation(context)
        if articulation:
            draw_articulation(layout, articulation, is_turned(holder))
        elif node.articulation:
            layout.label(text="This scene has nothing with that name", icon="ERROR")

        layout.separator()
        layout.prop(node, "is_attach_point")
        layout.prop(node, "no_obscuration")
        layout.label(text="Solar Panel Group:")
        row = layout.row(align=True)
        row.prop_search(node, "solar_panel_group", model, "solar_panel_groups", text="", icon="LIGHT_SUN")
        row.operator("gltf_rig.add_solar_panel_group", text="", icon="ADD")
        group = model.solar_panel_groups.get(node.solar_panel_group)
        if group:
            layout.prop(group, "name")
            layout.prop(group, "efficiency")


def draw_articulation(layout: UILayout, articulation: PropertyGroup, turned: bool) -> None:
    layout.prop(articulation, "name")
    for index, stage in enumerate(articulation.stages):
        column = layout.box().column(align=True)
        row = column.row(align=True)
        row.prop(stage, "name", text="")
        row.prop(stage, "object_type" if turned else "type", text="")
        row.operator("gltf_rig.raise_stage", text="", icon="TRIA_UP").index = index
        row.operator("gltf_rig.remove_stage", text="", icon="X").index = index
        row = column.row(align=True)
        row.prop(stage, "minimum")
        row.prop(stage, "maximum")
        column.prop(stage, "initial")
        row = column.row(align=True)
        row.prop(stage, "share", slider=True)
        row.prop(stage, "value", text="")
    if not articulation.stages:
        layout.label(text="It needs a stage to be exported", icon="INFO")
    layout.menu(AddStageMenu.bl_idname, icon="ADD")

    layout.prop(articulation, "use_pointing")
    if articulation.use_pointing:
        layout.row().prop(articulation, "object_pointing" if turned else "pointing", text="")
        if not articulation.can_point():
            layout.label(text="It needs a non-zero length, and 1 or 2 rotation stages", icon="ERROR")


CLASSES = (AddStageMenu, ArticulationPanel)
