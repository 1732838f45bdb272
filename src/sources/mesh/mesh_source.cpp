#include "sources/mesh/mesh_source.h"

#include <algorithm>
#include <numeric>

#include "core/fail.h"
#include "core/input_log.h"
#include "sources/mesh/mesh_report.h"
#include "sources/mesh/origins.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/survey_cache.h"
#include "sources/requested_area.h"

namespace talus {
namespace {

std::vector<SurveyedMesh> meshes_in_path_order(std::span<const SourceFile> files) {
  std::vector<SourceFile> sources = sources_of_kind(files, SourceKind::mesh);
  std::ranges::stable_sort(sources, {}, &SourceFile::path);
  std::vector<SurveyedMesh> meshes;
  for (const SourceFile& source : sources) {
    if (!meshes.empty() && meshes.back().file.source.path == source.path) continue;
    meshes.push_back({.file = {.source = source, .read_memory = mesh_read_memory(source.path)}});
  }
  return meshes;
}

}  // namespace

struct MeshSource::State {
  SourceOptions options;
  std::string crs;
  std::string declared_crs;
  std::string vertical_datum;
  Box3 bounds;
  std::optional<Box2> area;
  int64_t triangles = 0;
  double mean_edge = 0;
  std::vector<Material> materials;
  std::vector<MeshName> names;
  std::vector<MeshFile> files;
  /// One for each of `files`, in the same order.
  std::vector<SurveyedMesh> meshes;

  void survey(const std::vector<size_t>& which, const MeshView& view) {
    uint64_t memory = 0;
    for (const size_t i : which) memory = std::max(memory, meshes[i].file.read_memory);
    // The first file's error is reported, whichever thread meets one first.
    std::vector<std::string> errors(which.size());
    const auto task = [&](size_t i) {
      try {
        survey_or_recall(meshes[which[i]], options, declared_crs, crs);
      } catch (const Error& error) {
        errors[i] = error.what();
      }
    };
    if (!which.empty()) view.for_each(which.size(), task, memory);
    for (const std::string& error : errors) {
      if (!error.empty()) throw Error(error);
    }
  }

  /// Files that declare no CRS are taken to share the first one that is declared.
  void share_crs(const MeshView& view, Summary& summary) {
    std::vector<size_t> without;
    for (size_t i = 0; i < meshes.size(); ++i) {
      const std::optional<MeshPlacement>& placement = meshes[i].placement;
      if (placement && placement->crs.empty()) without.push_back(i);
      if (placement && declared_crs.empty()) declared_crs = placement->crs;
    }
    if (declared_crs.empty() || without.empty()) return;
    summary.warn(fmt::format("{}: it has no CRS, and was taken to be in {} like the other meshes",
                             meshes[without.front()].file.source.path,
                             describe_crs(declared_crs).name));
    summary.count("files_without_crs", std::ssize(without));
    for (const size_t i : without) meshes[i] = {.file = meshes[i].file};
    survey(without, view);
  }

  void choose_crs(const std::string& wanted, Summary& summary) {
    if (declared_crs.empty()) {
      if (!wanted.empty()) {
        const CrsInfo target = describe_crs(wanted);
        if (target.geographic) {
          fail(
              "{}: it has no CRS, so it cannot be placed on the globe. Name one with --source-crs.",
              meshes.front().file.source.path);
        }
        summary.note(
            fmt::format("the meshes have no CRS, and were taken to be in {}", target.name));
        crs = target.horizontal;
      }
      return;
    }
    const CrsInfo own = describe_crs(declared_crs);
    vertical_datum = own.vertical_name;
    Box2 extent;
    for (const SurveyedMesh& mesh : meshes) {
      if (!mesh.placement) continue;
      const Box2 box{mesh.file.bounds.low, mesh.file.bounds.high};
      const bool is_own = mesh.placement->crs == declared_crs;
      extent.add(is_own ? box : Reprojection(mesh.placement->crs, declared_crs).apply(box));
      if (is_own || describe_crs(mesh.placement->crs).vertical_name == vertical_datum) continue;
      summary.warn(
          "the meshes declare different vertical datums; their heights were kept as they are");
    }
    crs = describe_crs(wanted.empty() ? metric_crs(own.horizontal, extent) : wanted).horizontal;
  }

  /// Moves and reprojects the files that need it, and measures those again.
  void place(std::span<const glm::dvec3> moves, const MeshView& view) {
    const CrsInfo target = crs.empty() ? CrsInfo{} : describe_crs(crs);
    std::map<std::string, Reprojection> ways;
    std::vector<size_t> changed;
    for (size_t i = 0; i < meshes.size(); ++i) {
      std::optional<MeshPlacement>& placement = meshes[i].placement;
      if (!placement) continue;
      placement->move_by(moves[i]);
      const Reprojection& way = ways.try_emplace(placement->crs, placement->crs, crs).first->second;
      if (!way.is_identity()) {
        placement->reprojection = way;
        placement->metres =
            metres_per_unit(target, way.apply(glm::dvec2(meshes[i].file.bounds.centre())).y);
      }
      if (!way.is_identity() || moves[i] != glm::dvec3(0)) changed.push_back(i);
    }
    survey(changed, view);
  }

  void add_up() {
    double surface = 0;
    for (SurveyedMesh& mesh : meshes) {
      mesh.file.fingerprint = short_digest(reading_key(mesh, options, crs));
      files.push_back(mesh.file);
      bounds.add(mesh.file.bounds);
      triangles += mesh.file.triangles;
      surface += mesh.file.area;
      mean_edge += mesh.file.mean_edge * mesh.file.area;
    }
    if (surface > 0) mean_edge /= surface;
    materials = merge_materials(meshes);
  }
};

MeshSource::MeshSource(std::span<const SourceFile> files, const SourceOptions& options,
                       const MeshView& view, Summary& summary) {
  const InputLog lists_each_folder_once;
  MeshView own = view;
  if (!own.for_each) {
    own.for_each = [](size_t count, const std::function<void(size_t)>& task, uint64_t) {
      for (size_t i = 0; i < count; ++i) task(i);
    };
  }
  const auto state = std::make_shared<State>();
  state_ = state;
  state->options = options;
  state->meshes = meshes_in_path_order(files);
  std::vector<size_t> all(state->meshes.size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = i;
  state->survey(all, own);
  state->share_crs(own, summary);

  state->names = merge_names(state->meshes);
  report_meshes(state->meshes, state->names, options.mesh, summary);
  const auto is_bare = [](const SurveyedMesh& mesh) { return mesh.file.triangles == 0; };
  if (std::ranges::all_of(state->meshes, is_bare) && !view.allow_empty) {
    fail_without_ground(state->meshes, state->names);
  }
  summary.count("files_without_ground",
                static_cast<int64_t>(std::erase_if(state->meshes, is_bare)));
  if (state->meshes.empty()) return;

  const std::vector<glm::dvec3> moves = plan_moves(state->meshes, options, own, summary);
  state->choose_crs(view.crs, summary);
  state->place(moves, own);
  state->add_up();
  state->area = requested_area(options, state->crs);
  if (extent().empty()) {
    const Box3& box = state->bounds;
    fail(
        "{}: there is no ground in the area asked for. The meshes lie within --bounds {},{},{},{}.",
        state->files.front().source.path, box.low.x, box.low.y, box.high.x, box.high.y);
  }
}

const std::string& MeshSource::crs() const { return state_->crs; }
const std::string& MeshSource::declared_crs() const { return state_->declared_crs; }
const std::string& MeshSource::vertical_datum() const { return state_->vertical_datum; }
const Box3& MeshSource::bounds() const { return state_->bounds; }
const std::optional<Box2>& MeshSource::area() const { return state_->area; }
int64_t MeshSource::triangle_count() const { return state_->triangles; }
double MeshSource::mean_edge() const { return state_->mean_edge; }
const std::vector<Material>& MeshSource::materials() const { return state_->materials; }
const std::vector<MeshName>& MeshSource::names() const { return state_->names; }
const std::vector<MeshFile>& MeshSource::files() const { return state_->files; }

double MeshSource::fine_edge() const {
  decltype(SurveyedMesh::size_classes) up_to{};
  for (const SurveyedMesh& mesh : state_->meshes) {
    for (size_t i = 0; i < up_to.size(); ++i) up_to[i] += mesh.size_classes[i];
  }
  std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
  const auto median = std::ranges::lower_bound(up_to, (up_to.back() + 1) / 2) - up_to.begin();
  return std::sqrt(std::ldexp(1.0, static_cast<int>(median) - SurveyedMesh::unit_size_class));
}

Box2 MeshSource::extent() const {
  const Box2 plan{state_->bounds.low, state_->bounds.high};
  return plan.intersection(state_->area.value_or(plan));
}

void MeshSource::read(size_t file, const Visitor& visit) const {
  const SurveyedMesh& mesh = state_->meshes.at(file);
  const auto fail_changed = [&mesh] {
    fail("{}: the file changed while it was being read. Run the command again.",
         mesh.file.source.path);
  };
  const std::vector<Material>& all = state_->materials;
  std::vector<uint16_t> numbers;
  for (size_t i = 0; i < mesh.uses.size(); ++i) {
    const auto found =
        std::ranges::lower_bound(all, mesh.findings.material_names[i], {}, &Material::name);
    numbers.push_back(static_cast<uint16_t>(found == all.end() ? 0 : found - all.begin()));
  }
  int64_t triangles = 0;
  read_placed(mesh, state_->options, [&](const MeshSink::Batch& batch) {
    // Callers size their grids by the bounds.
    Box3 box;
    for (const glm::dvec3& position : batch.positions) box.add(position);
    if (box.intersection(mesh.file.bounds) != box) fail_changed();
    if (std::ranges::max(batch.materials) >= numbers.size()) fail_changed();
    for (uint16_t& material : batch.materials) material = numbers[material];
    triangles += std::ssize(batch.triangles);
    visit({batch.positions, batch.triangles, batch.materials});
  });
  if (triangles != mesh.file.triangles) fail_changed();
}

}  // namespace talus
