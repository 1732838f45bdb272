// Edits of a heightfield.
#include "talus/runtime/edits.h"

#include "lists.h"
#include "open_terrain.h"

using namespace talus;
using namespace talus::c;

namespace {

TerrainEditor editor_of(talus_terrain terrain) { return TerrainEditor(*terrain_of(terrain)); }

talus_sample_box samples_of(const SampleBox& box) {
  return {{box.first.x, box.first.y}, {box.size.x, box.size.y}};
}

SampleBox samples_of(const talus_sample_box* box) {
  return {glm::make_vec2(required(box, "box").first), glm::make_vec2(box->size)};
}

Brush brush_of(const talus_brush* brush) {
  const talus_brush given = take(brush, "the brush");
  return {glm::make_vec2(given.centre), given.radius, given.hardness};
}

/// The first `needed` of the caller's values.
template <class T>
std::span<const T> values_for_box(size_t needed, const T* values, size_t count) {
  if (count < needed) {
    throw Misuse("the box needs " + std::to_string(needed) + " values, and there are " +
                     std::to_string(count),
                 TALUS_SHORT_BUFFER);
  }
  return array_of(values, needed, "the array of values");
}

size_t weights_in(const TerrainEditor& editor, const SampleBox& box) {
  return box.count() * editor.terrain().materials().size();
}

template <class Edit>
talus_status apply_edit(talus_terrain terrain, talus_sample_box* changed, Edit edit) {
  return guarded([&] {
    TerrainEditor editor = editor_of(terrain);
    const SampleBox box = edit(editor);
    if (changed != nullptr) *changed = samples_of(box);
  });
}

}  // namespace

talus_status talus_edit_dig(talus_terrain terrain, const talus_crater* crater,
                            talus_sample_box* changed) {
  return apply_edit(terrain, changed, [&](TerrainEditor& editor) {
    const talus_crater given = take(crater, "the crater");
    return editor.dig({glm::make_vec2(given.centre), given.radius, given.depth, given.rim});
  });
}

talus_status talus_edit_raise(talus_terrain terrain, const talus_brush* brush, double metres,
                              talus_sample_box* changed) {
  return apply_edit(terrain, changed,
                    [&](TerrainEditor& editor) { return editor.raise(brush_of(brush), metres); });
}

talus_status talus_edit_flatten(talus_terrain terrain, const talus_brush* brush, double height,
                                double strength, talus_sample_box* changed) {
  return apply_edit(terrain, changed, [&](TerrainEditor& editor) {
    return editor.flatten(brush_of(brush), height, strength);
  });
}

talus_status talus_edit_smooth(talus_terrain terrain, const talus_brush* brush, double strength,
                               talus_sample_box* changed) {
  return apply_edit(terrain, changed, [&](TerrainEditor& editor) {
    return editor.smooth(brush_of(brush), strength);
  });
}

talus_status talus_edit_paint(talus_terrain terrain, const talus_brush* brush, int32_t material,
                              double strength, talus_sample_box* changed) {
  return apply_edit(terrain, changed, [&](TerrainEditor& editor) {
    return editor.paint(brush_of(brush), material, strength);
  });
}

talus_status talus_edit_cut_hole(talus_terrain terrain, const talus_brush* brush,
                                 talus_sample_box* changed) {
  return apply_edit(terrain, changed,
                    [&](TerrainEditor& editor) { return editor.cut_hole(brush_of(brush)); });
}

talus_status talus_edit_fill_hole(talus_terrain terrain, const talus_brush* brush,
                                  talus_sample_box* changed) {
  return apply_edit(terrain, changed,
                    [&](TerrainEditor& editor) { return editor.fill_hole(brush_of(brush)); });
}

talus_status talus_edit_samples_in(talus_terrain terrain, const talus_area* area,
                                   talus_sample_box* box) {
  return guarded([&] {
    const TerrainEditor editor = editor_of(terrain);
    required(box, "box") =
        samples_of(area == nullptr ? editor.samples() : editor.samples_in(box_of(area)));
  });
}

talus_status talus_edit_read_heights(talus_terrain terrain, const talus_sample_box* box,
                                     double* heights, size_t capacity) {
  return guarded([&] {
    const SampleBox samples = samples_of(box);
    editor_of(terrain).read_heights(samples, room_for(samples.count(), heights, capacity));
  });
}

talus_status talus_edit_write_heights(talus_terrain terrain, const talus_sample_box* box,
                                      const double* heights, size_t count,
                                      talus_sample_box* changed) {
  return apply_edit(terrain, changed, [&](TerrainEditor& editor) {
    const SampleBox samples = samples_of(box);
    return editor.write_heights(samples, values_for_box(samples.count(), heights, count));
  });
}

talus_status talus_edit_read_paint(talus_terrain terrain, const talus_sample_box* box,
                                   uint8_t* weights, size_t capacity) {
  return guarded([&] {
    const TerrainEditor editor = editor_of(terrain);
    const SampleBox samples = samples_of(box);
    editor.read_paint(samples, room_for(weights_in(editor, samples), weights, capacity));
  });
}

talus_status talus_edit_write_paint(talus_terrain terrain, const talus_sample_box* box,
                                    const uint8_t* weights, size_t count,
                                    talus_sample_box* changed) {
  return apply_edit(terrain, changed, [&](TerrainEditor& editor) {
    const SampleBox samples = samples_of(box);
    return editor.write_paint(samples, values_for_box(weights_in(editor, samples), weights, count));
  });
}

talus_status talus_edit_version(talus_terrain terrain, uint64_t* version) {
  return guarded([&] { required(version, "version") = editor_of(terrain).version(); });
}

talus_status talus_edit_changes(talus_terrain terrain, uint64_t* version, size_t item_size,
                                talus_list* list) {
  EditChanges changes;
  const talus_status status = list_items<talus_edited_area>(item_size, list, [&](auto& items) {
    changes = editor_of(terrain).changes_since(required(version, "version"));
    for (const EditedArea& area : changes.areas)
      items.add({area_of(area.box), samples_of(area.samples), area.ground, area.paint});
  });
  if (status == TALUS_OK) *version = changes.version;
  return status;
}

talus_status talus_edit_checkpoint(talus_terrain terrain, talus_checkpoint* checkpoint) {
  return guarded([&] {
    talus_checkpoint& result = required(checkpoint, "checkpoint") = {};
    result.id = handles<EditCheckpoint>().add(
        std::make_shared<EditCheckpoint>(editor_of(terrain).checkpoint()));
  });
}

talus_status talus_edit_restore(talus_terrain terrain, talus_checkpoint checkpoint,
                                talus_sample_box* changed) {
  return apply_edit(terrain, changed, [&](TerrainEditor& editor) {
    return editor.restore(*handles<EditCheckpoint>().get(checkpoint.id));
  });
}

talus_status talus_checkpoint_close(talus_checkpoint checkpoint) {
  return guarded([&] { handles<EditCheckpoint>().remove(checkpoint.id); });
}

talus_status talus_edit_revert(talus_terrain terrain, talus_sample_box* changed) {
  return apply_edit(terrain, changed, [](TerrainEditor& editor) { return editor.revert(); });
}

talus_status talus_edit_save(talus_terrain terrain, talus_list* list) {
  return list_values(list, [&](ListMemory& /*memory*/) { return editor_of(terrain).save(); });
}

talus_status talus_edit_load(talus_terrain terrain, const void* saved, size_t size,
                             talus_sample_box* changed) {
  return apply_edit(terrain, changed, [&](TerrainEditor& editor) {
    return editor.load(array_of(static_cast<const uint8_t*>(saved), size, "saved"));
  });
}
