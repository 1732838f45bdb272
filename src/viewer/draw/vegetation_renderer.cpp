#include "viewer/draw/vegetation_renderer.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "viewer/draw/arrivals.h"

namespace talus::viewer {
namespace {

/// The heights on the screen at which models end, thinning starts, and nothing is left. The last
/// is where shaders/plant.glsl has thinned to 6%.
constexpr double model_pixels = 50;
constexpr double thinning_pixels = 4.5;
constexpr double vanishing_pixels = thinning_pixels / 4;

/// An instance is held on the CPU too, to pick out the near ones.
constexpr uint64_t bytes_per_plant = 2 * sizeof(PlantInstance);

/// Sorts a tile's instances into stands of about a thousand.
VegetationRenderer::Plants read_plants(const Instances& source, TileKey key,
                                       const Placement& placement) {
  const std::vector<Instance> instances = source.read(key);
  const Box2 box = tile_box(source.root(), key);
  const double cells = std::ceil(std::sqrt(static_cast<double>(instances.size()) / 1000));
  VegetationRenderer::Plants plants{placement.to_world({box.centre(), 0})};

  std::map<std::tuple<size_t, int, int>, std::vector<PlantInstance>> stands;
  uint32_t hash = 0;
  for (const Instance& instance : instances) {
    hash = hash * 1664525 + 1013904223;
    const glm::ivec2 cell = (glm::dvec2(instance.position) - box.low) / box.size() * cells;
    stands[{instance.kind, cell.y, cell.x}].push_back(
        {placement.to_world(instance.position) - plants.origin,
         instance.scale * static_cast<float>(source.kinds().at(instance.kind).height),
         instance.turn, static_cast<float>(hash >> 8)});
  }
  for (auto& [name, members] : stands) {
    std::ranges::sort(members, {}, &PlantInstance::rank);
    VegetationRenderer::Stand stand{.kind = std::get<0>(name),
                                    .first = static_cast<int>(plants.instances.size())};
    for (PlantInstance& plant : members) {
      plant.rank = (static_cast<float>(stand.count++) + 0.5F) / static_cast<float>(members.size());
      const glm::dvec3 foot = plants.origin + glm::dvec3(plant.foot);
      stand.bounds.add(Box3{foot, foot}.grown(1.6 * plant.height));
      plants.instances.push_back(plant);
    }
    plants.stands.push_back(stand);
  }
  return plants;
}

}  // namespace

VegetationRenderer::VegetationRenderer(const TerrainSetup& setup, Instances instances)
    : instances_(std::move(instances)),
      placement_(setup.terrain.placement()),
      budget_(setup.budget),
      summary_(setup.summary),
      models_(instances_.kinds().size()),
      loader_([source = instances_,
               placement = placement_](TileKey key) { return read_plants(source, key, placement); },
              setup.loaders),
      terrain_(setup.terrain) {}

double VegetationRenderer::distance_at(size_t kind, double pixels) const {
  // Things under 4 m count as taller, or the ground would go bare a few steps away.
  const double height = instances_.kinds()[kind].height;
  return std::max(height, std::sqrt(4 * height)) * view_.focal_pixels * detail_ / pixels;
}

void VegetationRenderer::update(const Selection& selection) {
  view_ = selection.view;
  detail_ = std::min(selection.settings.lod_factor / DrawSettings{}.lod_factor, 4.0);
  stream_tiles(selection.stats);
  gather_models();
}

void VegetationRenderer::stream_tiles(FrameStats& stats) {
  take_arrivals(loader_, summary_, [&](TileKey key, Plants plants) {
    PlantTile& tile = tiles_[key];
    tile.plants = std::move(plants);
    tile.buffer.assign(tile.plants.instances);
    read_plant_instances(tile.array, tile.buffer);
  });

  for (const EditedArea& area : edits_.take()) {
    if (area.ground) edits_.outdate(area, terrain_.index().back().key.level, 0, 1);
  }
  for (const auto& [key, tile] : tiles_) edits_.refresh(key, loader_);

  double reach = 0;
  for (size_t kind = 0; kind < models_.size(); ++kind) {
    reach = std::max(reach, distance_at(kind, vanishing_pixels));
  }
  const Box3 ground = terrain_.bounds();
  std::vector<WantedTile> wanted;
  for (const TileEntry& entry : instances_.tiles()) {
    const Box2 plan = tile_box(instances_.root(), entry.key);
    Box3 box = Box3{placement_.to_world({plan.low, entry.lowest}),
                    placement_.to_world({plan.high, entry.highest})}
                   .grown(50);
    // Edits may have moved the ground out of the stored range.
    if (edits_.has_edits()) {
      box.low.z = std::min(box.low.z, ground.low.z);
      box.high.z = std::max(box.high.z, ground.high.z);
    }
    const double distance = view_.distance_to(box);
    const bool in_sight = distance < reach && view_.sees(box);
    wanted.push_back({!in_sight, distance, entry.key, entry.count * bytes_per_plant});
  }
  keep_nearest(std::move(wanted), budget_, tiles_, loader_, stats);
}

void VegetationRenderer::gather_models() {
  for (std::vector<PlantInstance>& near : models_) near.clear();
  for (const auto& [key, tile] : tiles_) {
    const glm::vec3 origin = tile.plants.origin - view_.eye;
    for (const Stand& stand : tile.plants.stands) {
      const double reach = distance_at(stand.kind, model_pixels);
      if (view_.distance_to(stand.bounds) > reach) continue;
      for (PlantInstance plant :
           std::span(tile.plants.instances).subspan(stand.first, stand.count)) {
        plant.foot += origin;
        if (glm::length(plant.foot) < reach) models_[stand.kind].push_back(plant);
      }
    }
  }
  for (std::vector<PlantInstance>& near : models_) {
    std::ranges::sort(near, {}, [](auto& plant) { return glm::dot(plant.foot, plant.foot); });
  }
}

void VegetationRenderer::draw_impostors(size_t kind, const Pass& pass) const {
  const double thinning = distance_at(kind, thinning_pixels);
  const gl::Program& program = library_.use_impostors(instances_.kinds()[kind], pass);
  program.set("lod_eye", pass.position_of(view_.eye));
  program.set("distances", glm::vec2(distance_at(kind, model_pixels), thinning));
  for (const auto& [key, tile] : tiles_) {
    program.set("origin", pass.position_of(tile.plants.origin));
    tile.array.bind();
    for (const Stand& stand : tile.plants.stands) {
      if (stand.kind != kind || !pass.view.sees(stand.bounds) || !view_.sees(stand.bounds))
        continue;
      const double distance = std::max(view_.distance_to(stand.bounds), thinning);
      if (distance > distance_at(kind, vanishing_pixels)) continue;
      const int kept = static_cast<int>(std::ceil(stand.count * std::pow(thinning / distance, 2)));
      glDrawArraysInstancedBaseInstance(GL_TRIANGLE_STRIP, 0, 4, kept, stand.first);
      pass.stats.add_draw(int64_t{2} * kept);
    }
  }
}

void VegetationRenderer::draw(const Pass& pass) {
  std::vector<PlantInstance> seen;
  for (size_t kind = 0; kind < models_.size(); ++kind) {
    const InstanceKind& description = instances_.kinds()[kind];
    if (description.height < 2 * pass.shadow_texel) continue;
    seen.clear();
    for (const PlantInstance& plant : models_[kind]) {
      if (pass.view.sees(view_.eye + glm::dvec3(plant.foot), 1.3 * plant.height))
        seen.push_back(plant);
    }
    library_.draw_models(description, seen, view_.eye, pass);
    draw_impostors(kind, pass);
  }
}

}  // namespace talus::viewer
