#include "paint/paint_data.h"

#include <algorithm>
#include <bit>

#include "core/credentials.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/nearest_name.h"
#include "core/with_origin.h"
#include "inputs/crs/crs_options.h"
#include "inputs/files/fingerprints.h"
#include "inputs/files/input_state.h"
#include "inputs/files/recording.h"
#include "schedule/parallel.h"
#include "sources/mesh/mesh_sink.h"
#include "sources/stack/source_list.h"
#include "vectors/figures/selection_keys.h"

namespace talus::painting {
namespace {

/// Calls `visit(conditions)` for each rule of either kind.
template <class Visit>
void visit_conditions(const Rules& rules, Visit visit) {
  for (const PaintRule& rule : rules.paint) visit(rule.conditions);
  for (const ScatterRule& rule : rules.scatter) visit(rule.conditions);
}

std::vector<const FeatureChoice*> feature_choices(const Rules& rules) {
  std::vector<const FeatureChoice*> choices;
  visit_conditions(rules, [&](const Conditions& conditions) {
    for (const FeatureChoice& choice : conditions.features) choices.push_back(&choice);
  });
  for (const ScatterRule& rule : rules.scatter) {
    for (const FeatureChoice& choice : rule.avoid) choices.push_back(&choice);
    if (rule.points) choices.push_back(&*rule.points);
  }
  return choices;
}

/// Calls `visit(source, content)` for each image that the rules name.
template <class Visit>
void visit_images(const Rules& rules, Visit visit) {
  visit_conditions(rules, [&](const Conditions& conditions) {
    if (conditions.cover) visit(conditions.cover->source, OverlayImage::Content::classes);
  });
  for (const PaintRule& rule : rules.paint) {
    if (rule.blend) visit(rule.blend->source, OverlayImage::Content::colours);
  }
}

}  // namespace

void check_data(const Rules& rules) {
  check_choices(feature_choices(rules));
  visit_images(rules, [](const DataSource& source, OverlayImage::Content content) {
    if (is_remote(source.path)) return;
    with_data_origin(source, [&] { return OverlayImage(source.path, source.crs, content); });
  });
}

std::vector<std::string> data_paths(const Rules& rules) {
  std::vector<std::string> paths;
  const auto add = [&](const std::string& path) {
    if (std::ranges::count(paths, path) == 0) paths.push_back(path);
  };
  for (const FeatureChoice* choice : feature_choices(rules)) add(choice->source.path);
  visit_images(rules, [&](const DataSource& source, OverlayImage::Content) { add(source.path); });
  return paths;
}

PaintData::PaintData(const Rules& rules, const FinestHeights& heights, const MeshChoice& meshes,
                     const std::filesystem::path& scratch, Summary& summary, const RunOptions& run)
    : rules_(rules),
      heights_(heights),
      world_(World::open(heights.store().path())),
      scratch_(scratch_for(run, scratch)),
      choices_(feature_choices(rules)) {
  const TerrainTable& table = heights.store().table();
  if (world_ && world_->materials().empty()) world_.reset();
  whole_fingerprint_ = hash_text(table.crs, rules.fingerprint);
  visit_images(rules, [&](const DataSource& source, OverlayImage::Content content) {
    Summary remarks;
    with_data_origin(source, [&] { open_image(source, content, remarks); });
    summary.merge(reworded(remarks, as_selection_key));
  });
  visit_conditions(rules, [&](const Conditions& conditions) {
    for (const Range& range :
         {conditions.slope.value_or(Range{}), conditions.curvature.value_or(Range{}),
          conditions.aspect.value_or(Aspect{}).range}) {
      apron_ = std::max({apron_, radius(range).x, radius(range).y});
    }
    if (conditions.height && conditions.height->from_lowest) {
      whole_fingerprint_ =
          hash_number(std::bit_cast<uint64_t>(lowest_ground()), whole_fingerprint_);
    }
    if (!conditions.material) return;
    if (!meshes_) open_meshes(meshes, conditions.material->origin, scratch, summary, run);
    choose_materials(*conditions.material, summary);
  });
  figures_ = read_figures(choices_, table.crs, heights.layout().extent(), scratch_, summary, run);
}

void PaintData::open_image(const DataSource& source, OverlayImage::Content content,
                           Summary& summary) {
  for (const auto& [other, image] : images_) {
    if (other->path != source.path || other->crs != source.crs) continue;
    images_.emplace(&source, image);
    return;
  }
  const HeightfieldLayout& layout = heights_.layout();
  forget_remote_files();
  const InputLog opened;
  const auto image =
      std::make_shared<OverlayImage>(source.path, read_crs_option(source.crs), content);
  whole_fingerprint_ = hash_text(fingerprint_of(opened.inputs()) + source.crs, whole_fingerprint_);
  image->place({layout.south_west, layout.spacing, {0, 0}, layout.size},
               heights_.store().table().crs, summary);
  images_.emplace(&source, image);
}

void PaintData::open_meshes(const MeshChoice& meshes, const std::string& origin,
                            const std::filesystem::path& scratch, Summary& summary,
                            const RunOptions& run) {
  const TerrainTable& table = heights_.store().table();
  std::vector<std::string> sources = meshes.sources;
  if (sources.empty()) {
    for (const SourceRecord& source : table.layers.at(Layer::height).sources) {
      if (source.path.find(hidden_credential) == std::string::npos) {
        sources.push_back(source.path);
      } else if (has_mesh_name(source.path)) {
        fail("{}: the password or token of {} was not stored. Name the meshes with --mesh.", origin,
             source.path);
      }
    }
  }
  // The bake has already reported on these files.
  Summary reported;
  RecalledGround ground = with_origin(origin, [&] {
    if (sources.empty()) return RecalledGround();
    return recall_ground(table.layers.at(Layer::height), sources, settled(meshes.options),
                         reported);
  });
  const std::vector<SourceFile> files = sources_of_kind(ground.files, SourceKind::mesh);
  if (files.empty()) {
    fail(
        "{}: a rule by material needs a mesh, but {} was not baked from one. Name one with --mesh.",
        origin, heights_.store().name());
  }
  SourceOptions& options = ground.settings.options;
  options.bounds.reset();
  options.around.reset();
  options.size = 0;
  MeshSource source(files, options, {table.crs, in_parallel(run)}, reported);
  if (!source.extent().intersects(table.extent)) {
    summary.warn("The meshes miss the terrain. Give paint the source options that bake had.");
  }
  meshes_ = std::make_unique<MeshCells>(
      std::move(source), MeshCellOptions{.scratch = scratch, .weld = options.mesh.weld});
}

void PaintData::choose_materials(const MaterialChoice& choice, Summary& summary) {
  std::vector<std::string> names;
  for (const Material& material : meshes_->source().materials()) names.push_back(material.name);
  std::vector<bool>& taken = materials_[&choice];
  taken.resize(names.size());
  for (const std::string& pattern : choice.names) {
    bool found = false;
    for (size_t i = 0; i < names.size(); ++i) {
      if (!name_matches(pattern, names[i])) continue;
      taken[i] = found = true;
      whole_fingerprint_ = hash_text(names[i], whole_fingerprint_);
    }
    if (!found) {
      summary.warn(fmt::format(R"({}: the meshes have no material "{}". Did you mean "{}"?)",
                               choice.origin, pattern, nearest_name(pattern, names)));
    }
  }
}

double PaintData::lowest_ground() const {
  return heights_.store().table().layers.at(Layer::height).lowest;
}

Range PaintData::absolute(Range heights) const {
  const double base = heights.from_lowest ? lowest_ground() : 0;
  heights.above += base;
  heights.below += base;
  return heights;
}

glm::ivec2 PaintData::radius(const Range& range) const {
  return glm::clamp(glm::round(range.radius / heights_.layout().spacing), 1.0,
                    double{height_tile_quads});
}

uint64_t PaintData::fingerprint(const Box2& box) const {
  const glm::dvec2 spacing = heights_.layout().spacing;
  const Box2 sampled = box.grown(2 * std::max(spacing.x, spacing.y));
  uint64_t hash = whole_fingerprint_;
  for (const FeatureChoice* choice : choices_) {
    hash = hash_number(figures(*choice).fingerprint(sampled.grown(2 * choice->fade)), hash);
  }
  return meshes_ ? hash_text(meshes_->fingerprint(sampled, Reach::own), hash) : hash;
}

}  // namespace talus::painting
