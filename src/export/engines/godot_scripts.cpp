#include "export/engines/editor_scripts.h"

namespace talus {
namespace {

/// The functions that end both plugins' scripts. Neither names a plugin's class, so that a project
/// with only one of the plugins can still parse the other's script.
constexpr std::string_view godot_functions = R"script(

func _export_folder() -> String:
	return get_script().resource_path.get_base_dir()


func _describe() -> Dictionary:
	return JSON.parse_string(FileAccess.get_file_as_string(_export_folder().path_join("import.json")))


# The file is read directly, so no import setting alters its bits.
func _read(file: String) -> Image:
	return Image.load_from_file(ProjectSettings.globalize_path(_export_folder().path_join(file)))


# A new folder each time, so that nothing you have sculpted or painted is replaced.
func _make_folder() -> String:
	var number := 1
	while DirAccess.dir_exists_absolute("res://talus_terrain_" + str(number)):
		number += 1
	var folder := "res://talus_terrain_" + str(number)
	DirAccess.make_dir_recursive_absolute(folder)
	return folder


func _save(resource: Resource, path: String) -> void:
	if ResourceSaver.save(resource, path) != OK:
		push_error("talus: cannot write " + path)
	resource.take_over_path(path)


func _colour(linear: Array) -> Color:
	return Color(linear[0], linear[1], linear[2]).linear_to_srgb()


# Both plugins need all layers in one size and format.
func _layer_images(layers: Array) -> Array[Image]:
	var images: Array[Image] = []
	var side := 4
	for layer in layers:
		var image: Image = null
		if layer.texture != "":
			image = _read(layer.texture)
		if image == null:
			image = Image.create(4, 4, false, Image.FORMAT_RGBA8)
			image.fill(_colour(layer.colour))
		image.convert(Image.FORMAT_RGBA8)
		side = mini(maxi(side, nearest_po2(maxi(image.get_width(), image.get_height()))), 2048)
		images.append(image)
	for image in images:
		image.resize(side, side, Image.INTERPOLATE_LANCZOS)
		image.generate_mipmaps()
	return images


# The scene that the kind's "model" names, or else a simple shape that stands on its origin.
func _kind_scene(kind: Dictionary, path: String) -> PackedScene:
	if kind.model != "" and ResourceLoader.exists(kind.model, "PackedScene"):
		return load(kind.model)
	var shape = SphereMesh.new()
	if kind.shape in ["conifer", "grass"]:
		shape = CylinderMesh.new()
		shape.top_radius = 0.0
		shape.bottom_radius = kind.height / 4.0
		shape.rings = 0
	else:
		shape.radius = kind.height / 3.0
		shape.rings = 4
	shape.height = kind.height
	shape.radial_segments = 6
	var material := StandardMaterial3D.new()
	material.albedo_color = _colour(kind.colour)
	var surface := SurfaceTool.new()
	surface.append_from(shape, 0, Transform3D(Basis(), Vector3(0, kind.height / 2.0, 0)))
	surface.set_material(material)
	var node := MeshInstance3D.new()
	node.mesh = surface.commit()
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	_save(scene, path)
	return scene


# An array of transforms for each kind.
func _read_instances(described: Dictionary) -> Array:
	var by_kind := []
	for _kind in described.kinds:
		var transforms: Array[Transform3D] = []
		by_kind.append(transforms)
	for table in described.instances:
		var file := FileAccess.open(_export_folder().path_join(table), FileAccess.READ)
		file.get_line()
		while file.get_position() < file.get_length():
			var row := file.get_line().split_floats(",")
			var turned := Basis(Vector3.UP, row[4]).scaled(Vector3(row[5], row[5], row[5]))
			by_kind[int(row[0])].append(Transform3D(turned, Vector3(row[1], row[2], row[3])))
	return by_kind
)script";

constexpr std::string_view terrain3d_start = R"script(@tool
extends EditorScript
## Imports a talus export into the selected Terrain3D 1.0 node: File > Run, in Godot 4.
##
## Texture N of the terrain's assets is item N of "layers" in import.json, and mesh N is item N of
## "kinds". Those that the node already has are kept, and the rest are made.


func _run() -> void:
	var selected := EditorInterface.get_selection().get_selected_nodes()
	if selected.size() != 1 or not selected[0].is_class("Terrain3D"):
		push_error("talus: select one Terrain3D node first.")
		return
	var terrain = selected[0]
	if terrain.data_directory == "":
		push_error("talus: give the Terrain3D node a data directory first.")
		return
	var described := _describe()
	var plugin = described.engine.terrain3d
	if plugin.vertex_spacing < 0.25 or plugin.vertex_spacing > 100:
		push_error("talus: Terrain3D takes a spacing from 0.25 to 100 m. Export with such a --spacing.")
		return

	# Terrain3D finds each slice's region in 32-bit floats. At other spacings, some miss by one.
	terrain.vertex_spacing = 1.0
	terrain.change_region_size(int(plugin.region_size))
	for tile in described.tiles:
		var images: Array[Image] = [_read(tile.file), _read(tile.control), null]
		if tile.has("colour"):
			images[2] = _read(tile.colour)
			terrain.material.show_colormap = true
		var corner := Vector3(tile.import_position[0], 0, tile.import_position[2])
		terrain.data.import_images(images, corner, 0.0, 1.0)
	terrain.vertex_spacing = plugin.vertex_spacing

	var folder := _make_folder()
	_add_textures(terrain.assets, described.layers, folder)
	_add_meshes(terrain.assets, described.kinds, folder)
	var by_kind := _read_instances(described)
	for kind in range(by_kind.size()):
		terrain.instancer.add_transforms(kind, by_kind[kind])
	for region in terrain.data.get_regions_active():
		region.set_modified(true)
	terrain.data.save_directory(terrain.data_directory)
	EditorInterface.mark_scene_as_unsaved()


func _add_textures(assets, layers: Array, folder: String) -> void:
	var kept: int = assets.get_texture_count()
	var images := _layer_images(layers)
	# Without a normal map, Terrain3D would put a full-sized one into the scene for each layer.
	var flat := Image.create(4, 4, false, Image.FORMAT_RGBA8)
	flat.fill(Color(0.5, 0.5, 1, 1))
	flat.generate_mipmaps()
	var normals := ImageTexture.create_from_image(flat)
	_save(normals, folder.path_join("flat_normals.res"))
	for id in range(kept, layers.size()):
		var asset = ClassDB.instantiate("Terrain3DTextureAsset")
		asset.name = layers[id].name
		# The shader halves this.
		asset.uv_scale = 2.0 / layers[id].repeat
		if kept == 0:
			var texture := ImageTexture.create_from_image(images[id])
			_save(texture, folder.path_join("layer" + str(id) + ".res"))
			asset.albedo_texture = texture
			asset.normal_texture = normals
		else:
			# Terrain3D adds a texture in the size and format of those that it has.
			asset.albedo_color = _colour(layers[id].colour)
		assets.set_texture(id, asset)


func _add_meshes(assets, kinds: Array, folder: String) -> void:
	var kept: int = assets.get_mesh_count()
	# A new node starts with one placeholder.
	if kept == 1 and assets.get_mesh_asset(0).name == "New Mesh":
		kept = 0
	for id in range(kept, kinds.size()):
		var asset = ClassDB.instantiate("Terrain3DMeshAsset")
		asset.name = kinds[id].name
		asset.scene_file = _kind_scene(kinds[id], folder.path_join("kind" + str(id) + ".scn"))
		if asset.lod_count == 1:
			asset.lod0_range = maxf(asset.lod0_range, 50.0 * kinds[id].height)
		assets.set_mesh_asset(id, asset)
)script";

constexpr std::string_view hterrain_start = R"script(@tool
extends EditorScript
## Adds the terrains of a talus export to the open scene, for HTerrain 1.8: File > Run, in Godot 4.
##
## HTerrain works out the shading over the next frames. Save the scene once it has appeared.

const PLUGIN = "res://addons/zylann.hterrain/"


func _run() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or not ResourceLoader.exists(PLUGIN + "hterrain.gd"):
		push_error("talus: enable the HTerrain plugin and open a 3D scene first.")
		return
	var described := _describe()
	var plugin = described.engine.hterrain
	var folder := _make_folder()
	var layers: Array = described.layers
	if layers.is_empty():
		layers = [{"texture": "", "colour": [1, 1, 1], "repeat": 4.0}]
	var textures = _make_texture_set(layers, folder)

	for tile in plugin.tiles:
		var terrain = load(PLUGIN + "hterrain.gd").new()
		terrain.name = tile.file.get_file().get_basename()
		_add_to_scene(root, terrain)
		terrain.global_position = Vector3(tile.position[0], tile.position[1], tile.position[2])
		terrain.map_scale = Vector3(plugin.map_scale[0], plugin.map_scale[1], plugin.map_scale[2])
		var data_folder := folder.path_join(tile.file.get_file().get_basename())
		DirAccess.make_dir_recursive_absolute(data_folder)
		terrain.set("data_directory", data_folder)
		var data = terrain.get_data()
		if not _import_maps(data, plugin, tile) or not data.save_data(data_folder):
			push_error("talus: cannot import " + tile.file)
			return
		terrain.set_shader_type("MultiSplat16Lite")
		terrain.set_texture_set(textures)
		# The shader has one scale for all layers, in quads.
		terrain.set_shader_param("u_ground_uv_scale", layers[0].repeat / plugin.map_scale[0])
		terrain.set_shader_param("u_depth_blending", false)

	var by_kind := _read_instances(described)
	for id in range(by_kind.size()):
		if not by_kind[id].is_empty():
			var scene := _kind_scene(described.kinds[id], folder.path_join("kind" + str(id) + ".scn"))
			var node := MultiMeshInstance3D.new()
			node.name = described.kinds[id].name.validate_node_name()
			node.multimesh = _make_multimesh(scene, by_kind[id])
			_save(node.multimesh, folder.path_join("instances" + str(id) + ".res"))
			_add_to_scene(root, node)
			node.global_position = Vector3(0, 0, 0)
	EditorInterface.get_resource_filesystem().scan()
	EditorInterface.mark_scene_as_unsaved()


func _add_to_scene(root: Node, node: Node) -> void:
	root.add_child(node, true)
	node.owner = root


func _make_texture_set(layers: Array, folder: String):
	var array := Texture2DArray.new()
	array.create_from_images(_layer_images(layers))
	_save(array, folder.path_join("layers.res"))
	var textures = load(PLUGIN + "hterrain_texture_set.gd").new()
	textures.set_mode(textures.MODE_TEXTURE_ARRAYS)
	textures.set_texture_array(textures.TYPE_ALBEDO_BUMP, array)
	return textures


func _import_maps(data, plugin: Dictionary, tile: Dictionary) -> bool:
	# The dialog calls this too, but first cuts the heights to 2000 m.
	var heights := {
		"path": _export_folder().path_join(tile.file),
		"min_height": plugin.min_height,
		"max_height": plugin.max_height,
		"big_endian": false,
		"bit_depth": 16,
	}
	if not data._edit_import_maps({data.CHANNEL_HEIGHT: heights}):
		return false
	# The shader reads four splatmaps, and would take a missing one for full weights.
	while data.get_map_count(data.CHANNEL_SPLAT) < 4:
		data._edit_add_map(data.CHANNEL_SPLAT)
	for index in range(tile.splatmaps.size()):
		data.get_image(data.CHANNEL_SPLAT, index).copy_from(_read(tile.splatmaps[index]))
	if tile.splatmaps.is_empty():
		data.get_image(data.CHANNEL_SPLAT, 0).fill(Color(1, 0, 0, 0))
	_set_colours(data.get_image(data.CHANNEL_COLOR, 0), tile)
	data.notify_full_change()
	return true


# The colour map's alpha holds the holes.
func _set_colours(map: Image, tile: Dictionary) -> void:
	map.fill(Color(1, 1, 1, 1))
	if tile.has("holes"):
		map.copy_from(_read(tile.holes))
	if tile.has("colour"):
		var whole := Rect2i(0, 0, map.get_width(), map.get_height())
		map.blit_rect_mask(_read(tile.colour), map.duplicate(), whole, Vector2i(0, 0))
		map.fix_alpha_edges()


func _make_multimesh(scene: PackedScene, transforms: Array) -> MultiMesh:
	var model := scene.instantiate()
	var parts := model.find_children("*", "MeshInstance3D")
	if model.is_class("MeshInstance3D"):
		parts = [model]
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	if not parts.is_empty():
		multimesh.mesh = parts[0].mesh
	model.free()
	multimesh.instance_count = transforms.size()
	for index in range(transforms.size()):
		multimesh.set_instance_transform(index, transforms[index])
	return multimesh
)script";

}  // namespace

std::string terrain3d_script() { return std::string(terrain3d_start).append(godot_functions); }

std::string hterrain_script() { return std::string(hterrain_start).append(godot_functions); }

}  // namespace talus
