#include "sources/mesh/mesh_source.h"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "core/fail.h"
#include "core/input_log.h"
#include "core/text.h"
#include "geometry/mesh/clip_to_box.h"
#include "sources/mesh/mesh_report.h"
#include "sources/mesh/origins.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/side_files.h"
#include "sources/mesh/survey_cache.h"
#include "sources/requested_area.h"
#include "sources/source_settings.h"
#include "sources/survey/joined_surveys.h"

namespace talus {
namespace {

std::vector<SurveyedMesh> meshes_in_path_order(std::span<const SourceFile> files,
                                               const SourceOptions& options) {
  std::vector<SourceFile> sources = sources_of_kind(files, SourceKind::mesh);
  std::ranges::stable_sort(sources, {}, &SourceFile::path);
  std::vector<SurveyedMesh> meshes;
  for (const SourceFile& source : sources) {
    if (!meshes.empty() && meshes.back().file.source.path == source.path) continue;
    meshes.push_back({.file = {.source = source, .read_memory = mesh_read_memory(source.path)},
                      .options = options_of(source, options)});
  }
  return meshes;
}

}  // namespace

struct MeshSource::State {
  std::string crs;
  /// Where the files are left apart: the CRS for each one that is declared.
  std::map<std::string, std::string> own_crs;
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
  ChosenMeshes selection;

  [[nodiscard]] const std::string& crs_for(const SurveyedMesh& mesh) const {
    const auto own = mesh.placement ? own_crs.find(mesh.placement->crs) : own_crs.end();
    return own != own_crs.end() ? own->second : crs;
  }

  void survey(const std::vector<size_t>& which, const MeshView& view) {
    uint64_t memory = 0;
    for (const size_t i : which) memory = std::max(memory, meshes[i].file.read_memory);
    // The first file's error is reported, whichever thread meets one first.
    std::vector<std::string> errors(which.size());
    const auto task = [&](size_t i) {
      try {
        survey_or_recall(meshes[which[i]], declared_crs, crs_for(meshes[which[i]]));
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
    for (const size_t i : without) {
      if (meshes[i].surface) {
        meshes[i].placement->crs = declared_crs;
      } else {
        meshes[i] = {.file = meshes[i].file, .options = meshes[i].options};
      }
    }
    survey(without, view);
  }

  void choose_crs(const MeshView& view, Summary& summary) {
    const std::string& wanted = view.crs;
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
    vertical_datum = describe_crs(declared_crs).vertical_name;
    std::map<std::string, Box2> extents;
    for (const SurveyedMesh& mesh : meshes) {
      if (!mesh.placement) continue;
      const std::string& own = mesh.placement->crs;
      const std::string& shared = view.apart ? own : declared_crs;
      extents[shared].add(
          Reprojection(own, shared).apply(Box2{mesh.file.bounds.low, mesh.file.bounds.high}));
    }
    for (const auto& [declared, extent] : extents) {
      const std::string chosen =
          describe_crs(wanted.empty() ? metric_crs(declared, extent) : wanted).horizontal;
      if (view.apart) own_crs[declared] = chosen;
      if (crs.empty() || declared == declared_crs) crs = chosen;
    }
  }

  /// Moves and reprojects the files that need it, and measures those again.
  void place(std::span<const glm::dvec3> moves, const MeshView& view) {
    std::map<std::string, Reprojection> ways;
    std::vector<size_t> changed;
    for (size_t i = 0; i < meshes.size(); ++i) {
      std::optional<MeshPlacement>& placement = meshes[i].placement;
      if (!placement) continue;
      placement->move_by(moves[i]);
      const std::string& target = crs_for(meshes[i]);
      const Reprojection& way =
          ways.try_emplace(placement->crs, placement->crs, target).first->second;
      if (!way.is_identity()) {
        placement->reprojection = way;
        placement->metres = metres_per_unit(
            describe_crs(target), way.apply(glm::dvec2(meshes[i].file.bounds.centre())).y);
      }
      if (!way.is_identity() || moves[i] != glm::dvec3(0)) changed.push_back(i);
    }
    survey(changed, view);
  }

  void list_files() {
    for (const SurveyedMesh& mesh : meshes) {
      MeshFile& file = files.emplace_back(mesh.file);
      file.crs = crs_for(mesh);
      file.declared_crs = mesh.placement ? mesh.placement->crs : "";
      file.fingerprint = short_digest(reading_key(mesh, file.crs));
    }
    materials = merge_materials(meshes);
  }

  void add_up() {
    double surface = 0;
    for (const MeshFile& file : files) {
      bounds.add(file.bounds);
      triangles += file.triangles;
      surface += file.area;
      mean_edge += file.mean_edge * file.area;
    }
    if (surface > 0) mean_edge /= surface;
  }

  void lift(std::span<glm::dvec3> positions) const {
    if (!selection.geoid) return;
    std::vector<glm::dvec2> degrees(positions.begin(), positions.end());
    Reprojection(crs, wgs84_crs).apply(degrees);
    const std::vector<double> metres = selection.geoid->undulations(as_lon_lat(degrees));
    for (size_t i = 0; i < positions.size(); ++i) positions[i].z += metres[i];
  }

  /// Lifts and cuts a batch as the selection asks.
  void hand_on(const MeshSink::Batch& batch, const Visitor& visit) const {
    lift(batch.positions);
    if (!selection.area) return visit({batch.positions, batch.triangles, batch.materials});
    // Cutting makes up to five triangles of one.
    constexpr size_t at_once = TriangleBatch::capacity / 5;
    for (size_t first = 0; first < batch.triangles.size(); first += at_once) {
      const size_t count = std::min(at_once, batch.triangles.size() - first);
      const ClippedTriangles kept =
          clip_to_box(batch.positions, batch.triangles.subspan(first, count), *selection.area);
      std::vector<uint16_t> kept_materials;
      kept_materials.reserve(kept.origins.size());
      for (const size_t origin : kept.origins)
        kept_materials.push_back(batch.materials[first + origin]);
      if (!kept.triangles.empty()) visit({kept.positions, kept.triangles, kept_materials});
    }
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
  state->meshes = meshes_in_path_order(files, options);
  std::vector<size_t> all(state->meshes.size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = i;
  state->survey(all, own);
  const bool has_other_ground = std::ranges::any_of(
      files, [](const SourceFile& file) { return file.kind != SourceKind::mesh; });
  const size_t in_surveys = join_surveys(state->meshes, has_other_ground, own);
  state->share_crs(own, summary);

  state->names = merge_names(state->meshes);
  report_meshes(state->meshes, state->names, summary);
  const auto is_bare = [](const SurveyedMesh& mesh) { return mesh.file.triangles == 0; };
  if (std::ranges::all_of(state->meshes, is_bare)) {
    const std::string reason = why_no_ground(state->meshes, state->names);
    if (!view.allow_empty) throw Error(reason);
    summary.warn(reason);
  }
  summary.count("files_without_ground",
                static_cast<int64_t>(std::erase_if(state->meshes, is_bare) - in_surveys));
  if (state->meshes.empty()) return;

  const std::vector<glm::dvec3> moves = plan_moves(state->meshes, own, summary);
  state->choose_crs(view, summary);
  state->place(moves, own);
  state->list_files();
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
  read_placed(mesh, [&](const MeshSink::Batch& batch) {
    // Callers size their grids by the bounds.
    Box3 box;
    for (const glm::dvec3& position : batch.positions) box.add(position);
    if (box.intersection(mesh.file.bounds) != box) fail_changed();
    if (std::ranges::max(batch.materials) >= numbers.size()) fail_changed();
    for (uint16_t& material : batch.materials) material = numbers[material];
    triangles += std::ssize(batch.triangles);
    state_->hand_on(batch, visit);
  });
  if (triangles != mesh.file.triangles) fail_changed();
}

std::optional<MeshSource> MeshSource::select(const ChosenMeshes& selection) const {
  const auto state = std::make_shared<State>();
  const MeshFile& first = state_->files.at(selection.files.at(0));
  state->crs = first.crs.empty() ? selection.crs : first.crs;
  state->declared_crs = first.declared_crs;
  state->vertical_datum = describe_crs(first.declared_crs).vertical_name;
  state->materials = state_->materials;
  state->selection = selection;
  for (const size_t i : selection.files) {
    MeshFile file = state_->files[i];
    if (const std::optional<Box2>& area = selection.area)
      file.bounds = file.bounds.intersection({{area->low, -INFINITY}, {area->high, INFINITY}});
    if (file.bounds.empty()) continue;
    std::array middle{glm::dvec3(glm::dvec2(file.bounds.centre()), 0)};
    state->lift(middle);
    file.bounds.low.z += middle[0].z;
    file.bounds.high.z += middle[0].z;
    state->files.push_back(std::move(file));
    state->meshes.push_back(state_->meshes[i]);
  }
  if (state->files.empty()) return std::nullopt;
  state->add_up();
  return MeshSource(state);
}

std::string declared_mesh_crs(const SourceFile& file, const SourceOptions& options) {
  constexpr auto without_crs = std::to_array<std::string_view>(
      {".obj", ".stl", ".fbx", ".dxf", ".dwg", ".scn", ".scm", ".inc"});
  const std::string extension = lower_case(std::filesystem::path(file.path).extension().string());
  SurveyedMesh mesh = meshes_in_path_order({&file, 1}, options).at(0);
  if (std::ranges::count(without_crs, extension) > 0 &&
      !find_side_place(file.path, mesh.options.encoding))
    return {};
  survey_or_recall(mesh, {}, {});
  return mesh.placement ? mesh.placement->crs : declared_survey_crs(mesh);
}

}  // namespace talus
