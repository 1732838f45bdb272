#include "sources/las/las_file.h"

#include <algorithm>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/recording.h"
#include "sources/las/las_crs.h"
#include "sources/las/las_points.h"
#include "sources/las/stored_points.h"

namespace talus {

struct LasFile::State {
  State(LasInput& input, Summary& summary) : points(input) {
    const LasLayout& layout = points.layout();
    LasCrs crs = read_las_crs(input, layout, summary);
    header = {.format = points.is_indexed()
                            ? "COPC"
                            : fmt::format("{} 1.{}, point format {}",
                                          layout.is_compressed ? "LAZ" : "LAS",
                                          layout.minor_version, layout.point_format),
              .point_count = layout.point_count,
              .bounds = layout.bounds,
              .bounds_slack = layout.bounds_slack,
              .crs = std::move(crs.wkt),
              .height_unit = crs.height_unit};
  }

  StoredPoints points;
  LasHeader header;
};

namespace {

constexpr uint64_t las_points_per_visit = 4096;

/// Few enough to stay in the processor's cache, unless each read is a request to a server.
uint64_t las_points_per_read(const LasLayout& layout) {
  const bool is_remote = layout.path.find("/vsicurl") != std::string::npos;
  const uint64_t bytes = is_remote && !layout.is_compressed ? 4 << 20 : 256 << 10;
  return bytes / layout.point_size;
}

void add_las_parts(const Box2& bounds, uint64_t first, uint64_t count,
                   std::vector<LasPart>& parts) {
  for (uint64_t done = 0; done < count; done += LasFile::most_points_in_part)
    parts.push_back({bounds, first + done, std::min(LasFile::most_points_in_part, count - done)});
}

/// A point outside its node would be missed by a reader that wants only that place.
void check_is_in_node(const LasLayout& layout, const LazChunk& node, const Box3& found) {
  const glm::dvec2 slack(layout.bounds_slack);
  const Box2 allowed{node.bounds.low - slack, node.bounds.high + slack};
  if (allowed.contains(glm::dvec2(found.low)) && allowed.contains(glm::dvec2(found.high))) return;
  fail(
      "{}: its COPC hierarchy is wrong: the node at byte {} has points outside its bounds. "
      "Download "
      "it again, or convert it to plain LAZ.",
      layout.path, node.start);
}

}  // namespace

LasFile::LasFile(const std::string& path, Summary& summary) {
  record_file(path);
  LasInput input(path);
  state_ = std::make_shared<const State>(input, summary);
}

const std::string& LasFile::path() const { return state_->points.layout().path; }

const LasHeader& LasFile::header() const { return state_->header; }

bool LasFile::is_indexed() const { return state_->points.is_indexed(); }

std::vector<LasPart> LasFile::parts() const {
  const LasLayout& layout = state_->points.layout();
  const Box2 whole{glm::dvec2(layout.bounds.low), glm::dvec2(layout.bounds.high)};
  std::vector<LasPart> parts;
  if (!layout.is_compressed) add_las_parts(whole, 0, layout.point_count, parts);
  for (const LazChunk& chunk : state_->points.chunks()) {
    if (!is_indexed() && !parts.empty() &&
        parts.back().count + chunk.count <= most_points_in_part) {
      parts.back().count += chunk.count;
    } else {
      add_las_parts(is_indexed() ? chunk.bounds : whole, chunk.first, chunk.count, parts);
    }
  }
  return parts;
}

void LasFile::read(const LasPart& part, const Visitor& visit) const {
  const StoredPoints& source = state_->points;
  const LasLayout& layout = source.layout();
  std::vector<LasPoint> room(std::min(part.count, las_points_per_visit));
  uint64_t next = part.first;
  const auto unpack = [&](std::span<const uint8_t> stored) {
    while (!stored.empty()) {
      const std::span points(room.data(), std::min(room.size(), stored.size() / layout.point_size));
      const Box3 found = unpack_las_points(layout, stored.data(), points);
      if (source.is_indexed()) check_is_in_node(layout, source.chunk_of(next), found);
      next += points.size();
      stored = stored.subspan(points.size() * layout.point_size);
      if (!visit(points)) return false;
    }
    return true;
  };
  source.read(part.first, part.count, LasFields::essential, las_points_per_read(layout), unpack);
}

bool has_las_name(const std::string& path) {
  const bool is_url = path.find("://") != std::string::npos;
  std::string name = lower_case(is_url ? path.substr(0, path.find_first_of("?#")) : path);
  if (name.starts_with("/vsigzip/") && name.ends_with(".gz")) name.resize(name.size() - 3);
  const auto is_las = [](std::string_view text) {
    return text.ends_with(".las") || text.ends_with(".laz");
  };
  // A file in a zip at a URL has its own name after the query.
  return is_las(name) || (path.starts_with("/vsizip/") && is_las(lower_case(path)));
}

}  // namespace talus
