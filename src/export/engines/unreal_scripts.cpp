#include "export/engines/editor_scripts.h"

namespace talus {

constexpr std::string_view unreal_script =
    R"script("""Places the instances of a talus export in the open Unreal 5 level.

Run it with Tools > Execute Python Script. Each kind becomes one actor with an instanced mesh: the
asset that its "model" in import.json names, or else a simple shape of the right height.
"""

import csv
import json
import os

import unreal

FOLDER = os.path.dirname(os.path.abspath(__file__))
STAND_INS = {"conifer": "Cone", "grass": "Cone", "rock": "Cube"}


def add_instancer(label, mesh):
    actors = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    actor = actors.spawn_actor_from_class(unreal.Actor, unreal.Vector(0, 0, 0))
    actor.set_actor_label(label)
    kind = unreal.HierarchicalInstancedStaticMeshComponent
    subobjects = unreal.get_engine_subsystem(unreal.SubobjectDataSubsystem)
    root = subobjects.k2_gather_subobject_data_for_instance(actor)[0]
    subobjects.add_new_subobject(unreal.AddNewSubobjectParams(parent_handle=root, new_class=kind))
    component = actor.get_component_by_class(kind)
    component.set_static_mesh(mesh)
    return component


def place(kind, rows):
    mesh = unreal.load_asset(kind["model"]) if kind["model"] else None
    width, height, lift = 1.0, 1.0, 0.0
    if mesh is None:
        # The basic shapes are a metre across, about their centre.
        mesh = unreal.load_asset("/Engine/BasicShapes/" + STAND_INS.get(kind["shape"], "Sphere"))
        width, height, lift = kind["height"] / 2, kind["height"], kind["height"] * 50
    transforms = [
        unreal.Transform(
            location=unreal.Vector(x, y, z + lift * scale),
            rotation=unreal.Rotator(roll=0, pitch=0, yaw=yaw),
            scale=unreal.Vector(width * scale, width * scale, height * scale),
        )
        for x, y, z, yaw, scale in rows
    ]
    add_instancer(kind["name"], mesh).add_instances(transforms, False)


def main():
    with open(os.path.join(FOLDER, "import.json"), encoding="utf-8") as file:
        export = json.load(file)
    rows = [[] for _ in export["kinds"]]
    for table in export["instances"]:
        with open(os.path.join(FOLDER, table), newline="") as file:
            for row in csv.DictReader(file):
                numbers = [float(row[key]) for key in ("x", "y", "z", "rotation", "scale")]
                rows[int(row["kind"])].append(numbers)
    for kind, own in zip(export["kinds"], rows):
        if own:
            place(kind, own)
            unreal.log("talus: placed {} of {}".format(len(own), kind["name"]))


main()
)script";

constexpr std::string_view unreal_colour_script =
    R"script("""Makes a material in Content/Talus for each colour map of a talus export, in Unreal 5.

Run it with Tools > Execute Python Script. A material finds its pixels by world position, so its
Landscape must stand where import.json says. The texture's alpha is 0 where there is no imagery.
"""

import json
import os

import unreal

FOLDER = os.path.dirname(os.path.abspath(__file__))
CONTENT = "/Game/Talus/" + "".join(c if c.isalnum() else "_" for c in os.path.basename(FOLDER))


def import_texture(tools, file):
    task = unreal.AssetImportTask()
    task.set_editor_property("filename", os.path.join(FOLDER, file))
    task.set_editor_property("destination_path", CONTENT)
    task.set_editor_property("automated", True)
    tools.import_asset_tasks([task])
    texture = unreal.load_asset(CONTENT + "/" + os.path.splitext(file)[0])
    texture.set_editor_property("address_x", unreal.TextureAddress.TA_CLAMP)
    texture.set_editor_property("address_y", unreal.TextureAddress.TA_CLAMP)
    return texture


def make_material(tools, tile, origin):
    texture = import_texture(tools, tile["colour"])
    name = "M_" + os.path.splitext(tile["colour"])[0]
    material = tools.create_asset(name, CONTENT, unreal.Material, unreal.MaterialFactoryNew())
    editing = unreal.MaterialEditingLibrary

    def node(kind, inputs, **properties):
        made = editing.create_material_expression(material, getattr(unreal, "MaterialExpression" + kind))
        for key, value in properties.items():
            made.set_editor_property(key, value)
        for pin, source in inputs.items():
            editing.connect_material_expressions(source, "", made, pin)
        return made

    # In centimetres, with Y to the south, as an image's rows run.
    west, south, east, north = tile["colour_bounds"]
    corner = node("Constant2Vector", {}, r=100 * (west - origin[0]), g=100 * (origin[1] - north))
    size = node("Constant2Vector", {}, r=100 * (east - west), g=100 * (north - south))
    plan = node("ComponentMask", {"": node("WorldPosition", {})}, r=True, g=True, b=False, a=False)
    place = node("Divide", {"A": node("Subtract", {"A": plan, "B": corner}), "B": size})
    colour = node("TextureSample", {"UVs": place}, texture=texture)
    editing.connect_material_property(colour, "RGB", unreal.MaterialProperty.MP_BASE_COLOR)
    editing.connect_material_property(node("Constant", {}, r=1.0), "", unreal.MaterialProperty.MP_ROUGHNESS)
    editing.recompile_material(material)


def main():
    with open(os.path.join(FOLDER, "import.json"), encoding="utf-8") as file:
        export = json.load(file)
    tools = unreal.AssetToolsHelpers.get_asset_tools()
    for tile in export["tiles"]:
        make_material(tools, tile, export["origin"])
    unreal.log("talus: made {} materials in {}".format(len(export["tiles"]), CONTENT))


main()
)script";

}  // namespace talus
