#include "sources/mesh/mesh_report.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/fail.h"
#include "sources/mesh/mesh_input.h"
#include "sources/mesh/texture_name.h"

namespace talus {
namespace {

void warn_of_doubts(const SurveyedMesh& mesh, Summary& summary) {
  if (!mesh.placement || mesh.file.triangles == 0) return;
  const MeshDeclaration& declared = mesh.findings.declared;
  const std::string& path = mesh.file.source.path;
  if (!mesh.options.mesh.up && mesh.facing.y > 3 * mesh.facing.z) {
    summary.warn(
        fmt::format("{}: most of its faces stand upright. If {} is up in it, give --up {}.", path,
                    mesh.placement->y_up ? "z" : "y", mesh.placement->y_up ? "z" : "y"));
  }
  const Box3& bounds = mesh.file.bounds;
  const glm::dvec2 farthest = glm::max(glm::abs(bounds.low), glm::abs(bounds.high));
  const auto value = static_cast<float>(std::max(farthest.x, farthest.y));
  const double step = (std::nextafter(value, INFINITY) - value) * mesh.placement->metres.y;
  if (declared.single_precision && step > 0.01 &&
      glm::dvec2(mesh.placement->shift) == glm::dvec2(0)) {
    summary.warn(
        fmt::format("{} holds 32-bit positions, which are {:.2g} m apart this far from the "
                    "origin. Export doubles, or move the origin and use --mesh-offsets.",
                    declared.format, step));
  }
}

void warn_of_idle_patterns(const std::vector<std::string>& patterns, std::string_view option,
                           std::span<const MeshName> names, Summary& summary) {
  for (const std::string& pattern : patterns) {
    const auto matches = [&](const MeshName& name) { return name_matches(pattern, name.name); };
    if (std::ranges::any_of(names, matches)) continue;
    summary.warn(
        fmt::format("{} \"{}\" matches no name; `talus info` lists them", option, pattern));
  }
}

/// The whole path of a texture that is on disk, or else its name as the mesh gives it.
std::string locate_texture(const std::string& name, const std::string& mesh_path) {
  if (name.empty() || mesh_path.starts_with("/vsi")) return name;
  if (const std::optional<int> image = TextureName::parse(name).image)
    return TextureName{std::filesystem::weakly_canonical(mesh_path).string(), image}.text();
  // Files often hold a path from their maker's disk. A scenery's textures lie beside its folder.
  const std::string beside = "../textures/" + name;
  for (const std::string& guess : {name, file_name_of(name), beside + ".png", beside + ".jpg"}) {
    if (const std::optional<std::string> path = find_side_file(folder_of(mesh_path), guess)) {
      return std::filesystem::weakly_canonical(*path).string();
    }
  }
  return name;
}

double rounded_to_digits(double value) {
  const double scale = std::pow(10.0, 4 - std::floor(std::log10(value)));
  return std::round(value * scale) / scale;
}

}  // namespace

std::vector<MeshName> merge_names(std::span<const SurveyedMesh> meshes) {
  decltype(MeshFindings::names) merged;
  for (const SurveyedMesh& mesh : meshes) {
    for (const auto& [key, name] : mesh.findings.names) {
      const auto [entry, is_new] = merged.try_emplace(key, name);
      if (is_new) continue;
      entry->second.triangles += name.triangles;
      entry->second.points_and_lines += name.points_and_lines;
      entry->second.taken += name.taken;
    }
  }
  std::vector<MeshName> names;
  names.reserve(merged.size());
  for (auto& [key, name] : merged) names.push_back(std::move(name));
  return names;
}

std::vector<Material> merge_materials(std::span<const SurveyedMesh> meshes) {
  struct Merged {
    std::optional<Material> look;
    double mapped_area = 0;
    double texture_area = 0;
  };
  std::map<std::string, Merged> merged;
  for (const SurveyedMesh& mesh : meshes) {
    for (size_t i = 0; i < mesh.uses.size(); ++i) {
      if (mesh.uses[i].triangles == 0) continue;
      const std::string& name = mesh.findings.material_names[i];
      Merged& entry = merged[name];
      entry.mapped_area += mesh.uses[i].mapped_area;
      entry.texture_area += mesh.uses[i].texture_area;
      const auto look = mesh.findings.materials.find(name);
      if (entry.look || look == mesh.findings.materials.end()) continue;
      entry.look.emplace(look->second).texture =
          locate_texture(look->second.texture, mesh.file.source.path);
    }
  }
  if (merged.size() > MeshSink::max_materials) {
    fail("the meshes have {} materials, and a terrain holds {}. Choose some with --include.",
         merged.size(), MeshSink::max_materials);
  }
  std::vector<Material> materials;
  for (const auto& [name, entry] : merged) {
    Material& material = materials.emplace_back(entry.look.value_or(Material{}));
    material.name = name;
    for (int i = 0; i < 3; ++i) material.colour[i] = std::fmin(std::fmax(material.colour[i], 0), 1);
    if (entry.mapped_area > 0 && entry.texture_area > 0) {
      material.texture_repeat =
          rounded_to_digits(std::sqrt(entry.mapped_area / entry.texture_area));
    }
  }
  return materials;
}

void report_meshes(std::span<const SurveyedMesh> meshes, std::span<const MeshName> names,
                   Summary& summary) {
  Summary::Table nodes;
  std::set<std::string> included;
  std::set<std::string> excluded;
  for (const SurveyedMesh& mesh : meshes) {
    summary.merge(mesh.findings.summary);
    summary.merge(mesh.remarks);
    warn_of_doubts(mesh, summary);
    included.insert(mesh.options.mesh.include.begin(), mesh.options.mesh.include.end());
    excluded.insert(mesh.options.mesh.exclude.begin(), mesh.options.mesh.exclude.end());
    for (const SceneryNode& node : mesh.findings.nodes) {
      Summary& row = nodes.emplace_back();
      row.set("file", node.file);
      row.set("line", node.line);
      row.set("included_from", node.included_from);
    }
  }
  if (!nodes.empty()) summary.set("nodes_taken", std::move(nodes));
  warn_of_idle_patterns({included.begin(), included.end()}, "--include", names, summary);
  warn_of_idle_patterns({excluded.begin(), excluded.end()}, "--exclude", names, summary);
}

std::string why_no_ground(std::span<const SurveyedMesh> meshes, std::span<const MeshName> names) {
  const auto any_dropped = [meshes](int64_t DroppedFaces::* reason) {
    return std::ranges::any_of(
        meshes, [reason](const SurveyedMesh& mesh) { return mesh.findings.dropped.*reason > 0; });
  };
  if (meshes.empty()) return "none of the sources is a mesh";
  std::string subject = meshes.front().file.source.path;
  if (meshes.size() > 1) subject += fmt::format(" and {} more", meshes.size() - 1);
  if (any_dropped(&DroppedFaces::hidden)) {
    return fmt::format(
        "{}: there is no ground, since its faces, points or lines are hidden: frozen, turned off "
        "or invisible. "
        "--include takes them by their whole names, which `talus info` lists.",
        subject);
  }
  if (any_dropped(&DroppedFaces::excluded)) {
    constexpr size_t most_shown = 12;
    std::string list;
    for (const MeshName& name : names.first(std::min(names.size(), most_shown))) {
      list += (list.empty() ? "" : ", ") + name.name;
    }
    return fmt::format(
        "{}: there is no ground, since --include and --exclude leave no face. The names are {}{}",
        subject, list, names.size() > most_shown ? " and more; `talus info` lists all." : ".");
  }
  if (any_dropped(&DroppedFaces::placed)) {
    return fmt::format(
        "{}: there is no ground, since every triangle is inside origin, rotate or scale. Give "
        "--placed to take those.",
        subject);
  }
  if (any_dropped(&DroppedFaces::without_position)) {
    return fmt::format(
        "{}: there is no ground, since every face has a corner that is NaN or nodata", subject);
  }
  return fmt::format("{}: there is no ground: no faces, points or lines with heights were found.",
                     subject);
}

}  // namespace talus
