#include "sources/mesh/origins.h"

#include <algorithm>
#include <fstream>
#include <glm/geometric.hpp>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/recording.h"
#include "inputs/tables/csv_reader.h"
#include "sources/mesh/anchor.h"
#include "sources/mesh/mesh_input.h"
#include "sources/mesh/mismatch.h"

namespace talus {
namespace {

using Moves = std::vector<std::optional<glm::dvec3>>;

/// A table may give a file's name with or without its folders and its extension.
bool names_file(std::string name, const std::string& path) {
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with("./")) name.erase(0, 2);
  name = "/" + lower_case(name);
  const std::string own = "/" + lower_case(path);
  return own.ends_with(name) || own.substr(0, own.rfind('.')).ends_with(name);
}

/// A row either corrects a mesh's place, or gives the whole offset, which then replaces its own.
glm::dvec3 move_for_row(const glm::dvec3& row, const SurveyedMesh& mesh) {
  if (!mesh.placement) return row;
  const glm::dvec3& own = mesh.placement->own_offset;
  const bool is_far = glm::length(row) > std::max(least_map_coordinate, glm::length(own) / 10);
  if (is_far && mesh.placement->to_earth) {
    fail(
        "{}: it has a place on the globe already. Leave it out of --mesh-offsets, or give the CRS "
        "of its offset with --source-crs.",
        mesh.file.source.path);
  }
  return is_far || glm::distance(row, own) < glm::length(row) ? row - own : row;
}

void read_offsets(const std::filesystem::path& table, std::span<const SurveyedMesh> meshes,
                  Moves& moves, Summary& summary) {
  const std::string name = table.string();
  record_file(name);
  std::ifstream input(table, std::ios::binary);
  if (!input) fail("{}: the table of --mesh-offsets cannot be opened", name);
  const auto is_header = [](std::span<const std::string> keys) {
    const auto has = [&](const char* key) { return std::ranges::find(keys, key) != keys.end(); };
    return has("file") && (has("x") || has("dx")) && (has("y") || has("dy"));
  };
  const auto user = std::ranges::find(
      meshes, table, [](const SurveyedMesh& mesh) { return mesh.options.mesh.offsets; });
  CsvReader rows(input, name, is_header, "file, x, y and optionally z", user->options.encoding);
  const auto offset_along = [&rows](const std::string& axis) {
    const std::optional<size_t> column =
        rows.column(axis) ? rows.column(axis) : rows.column("d" + axis);
    return column ? rows.number(*column).value_or(0) : 0;
  };
  while (rows.next()) {
    const std::string& file = rows.text(rows.column("file").value_or(0));
    const glm::dvec3 offset{offset_along("x"), offset_along("y"), offset_along("z")};
    int matches = 0;
    for (size_t i = 0; i < meshes.size(); ++i) {
      if (meshes[i].options.mesh.offsets != table || !names_file(file, meshes[i].file.source.path))
        continue;
      const glm::dvec3 move = move_for_row(offset, meshes[i]);
      if (moves[i] && *moves[i] != move) {
        fail("{}:{}: an earlier row gives \"{}\" another offset", name, rows.line(), file);
      }
      moves[i] = move;
      ++matches;
    }
    if (matches > 1) {
      fail("{}:{}: \"{}\" names {} files. Add the folder or the extension.", name, rows.line(),
           file, matches);
    }
    if (matches == 0) {
      summary.warn(fmt::format("{}:{}: no source is named \"{}\"", name, rows.line(), file));
    }
  }
}

void snap_origins(std::span<const SurveyedMesh> meshes, Moves& moves, Summary& summary) {
  std::vector<std::string> without;
  for (size_t i = 0; i < meshes.size(); ++i) {
    const SurveyedMesh& mesh = meshes[i];
    const double grid = mesh.options.mesh.snap_origins;
    if (moves[i] || grid == 0) continue;
    if (!mesh.findings.declared.origin || !mesh.placement || mesh.placement->geographic) {
      without.push_back(mesh.file.source.path);
      continue;
    }
    glm::dvec3 placed = *mesh.findings.declared.origin;
    mesh.placement->apply({&placed, 1}, mesh.file.source.path);
    const glm::dvec2 origin = glm::dvec2(placed) * mesh.placement->crs_metres;
    moves[i] = glm::dvec3(glm::round(origin / grid) * grid - origin, 0);
  }
  if (without.empty()) return;
  const std::string cause = without.front() + ": it has no single root translation to snap";
  if (without.size() == meshes.size()) fail("{}. Move files with --mesh-offsets instead.", cause);
  summary.count("files_without_origin", std::ssize(without));
  summary.warn(cause + ", and was not moved; see --mesh-offsets");
}

}  // namespace

std::vector<glm::dvec3> plan_moves(std::span<const SurveyedMesh> meshes, const MeshView& view,
                                   Summary& summary) {
  Moves planned(meshes.size());
  std::set<std::filesystem::path> tables;
  double grid = 0;
  for (const SurveyedMesh& mesh : meshes) {
    if (!mesh.options.mesh.offsets.empty()) tables.insert(mesh.options.mesh.offsets);
    grid = std::max(grid, mesh.options.mesh.snap_origins);
  }
  for (const std::filesystem::path& table : tables) read_offsets(table, meshes, planned, summary);
  const auto as_vectors = [&planned] {
    std::vector<glm::dvec3> moves;
    for (const auto& move : planned) moves.push_back(move.value_or(glm::dvec3(0)));
    return moves;
  };
  const std::vector<glm::dvec3> from_table = as_vectors();
  snap_origins(meshes, planned, summary);
  const std::vector<glm::dvec3> moves = as_vectors();
  if (tables.empty() && grid == 0) return moves;

  double largest = 0;
  for (const glm::dvec3& move : moves) largest = std::max(largest, glm::length(move));
  summary.set("files_moved",
              std::ranges::count_if(moves, [](auto move) { return move != glm::dvec3(0); }));
  summary.set("largest_move_m", largest);

  const std::vector<MeshRim> rims = find_rims(meshes, view);
  const Mismatch mismatch =
      measure_mismatch(rims, std::vector<glm::dvec3>(moves.size(), glm::dvec3(0)), moves);
  if (mismatch.pairs == 0) {
    summary.note("no two files are neighbours, so their moves could not be checked");
    return moves;
  }
  summary.set("mismatch_before_m", mismatch.before);
  summary.set("mismatch_after_m", mismatch.after);

  const Mismatch by_snap = measure_mismatch(rims, from_table, moves);
  if (by_snap.is_worse()) {
    fail(
        "--snap-origins {} would raise the mean mismatch between neighbouring files from {:.3f} m "
        "to {:.3f} m, most between {} and {}. Their origins are not meant to lie on that grid: "
        "leave the option out, or use --mesh-offsets.",
        grid, by_snap.before, by_snap.after, meshes[by_snap.most_harmed.first].file.source.path,
        meshes[by_snap.most_harmed.second].file.source.path);
  }
  if (mismatch.is_worse()) {
    summary.warn(
        fmt::format("the offsets raise the mean mismatch between neighbouring files from "
                    "{:.3f} m to {:.3f} m. Are their signs right?",
                    mismatch.before, mismatch.after));
  }
  return moves;
}

}  // namespace talus
