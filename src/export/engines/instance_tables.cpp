#include "export/engines/instance_tables.h"

#include <charconv>
#include <map>

#include "core/progress.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

/// The rows of one tile's instances, by table.
struct TileRows {
  std::map<size_t, std::string> text;
  int64_t placed = 0;
  int64_t outside = 0;
};

/// Whole numbers print several times faster than doubles do.
void append_decimal(std::string& text, double value, int decimals) {
  constexpr std::array powers{1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  const int64_t scaled = std::llround(value * powers[decimals]);
  std::array<char, 24> digits{};
  const char* end =
      std::to_chars(digits.data(), digits.data() + digits.size(), std::abs(scaled)).ptr;
  const auto count = static_cast<int>(end - digits.data());
  text += scaled < 0 ? ",-" : ",";
  text.append(std::max(decimals + 1 - count, 0), '0').append(digits.data(), count);
  text.insert(text.size() - decimals, 1, '.');
}

TileRows rows_of(const std::vector<Instance>& instances, const BlockReader& ground,
                 const EnginePlan& plan) {
  const HeightfieldLayout& grid = ground.grid();
  const auto in_samples = [&](const Instance& instance) {
    return (ground.compass().turned(glm::dvec2(instance.position)) - grid.south_west) /
           grid.spacing;
  };
  const Box2 exported{{0, 0}, grid.size - 1};
  Box2 box;
  for (const Instance& instance : instances) box.add(in_samples(instance));
  box = box.intersection(exported);
  if (box.empty()) return {.outside = static_cast<int64_t>(instances.size())};
  const glm::ivec2 first(box.low);
  const SampleBlock block =
      ground.read({first, glm::ivec2(box.high) - first + 2}, nullptr, {.threads = 1});
  const auto height = [&](int x, int y) {
    return plan.kept_height(*block.from(block.heights, x, y));
  };

  TileRows rows;
  for (const Instance& instance : instances) {
    const glm::dvec2 at = in_samples(instance);
    if (!exported.contains(at)) {
      ++rows.outside;
      continue;
    }
    const glm::ivec2 quad(at);
    const double z = height_in_quad(height(quad.x, quad.y), height(quad.x + 1, quad.y),
                                    height(quad.x, quad.y + 1), height(quad.x + 1, quad.y + 1),
                                    at.x - quad.x, at.y - quad.y);
    const InstanceRow row = plan.place({(at - glm::dvec2(plan.origin)) * grid.spacing, z},
                                       ground.compass().turned_angle(instance.turn), instance.kind);
    std::string& text = rows.text[row.table];
    text += std::to_string(instance.kind);
    for (int axis = 0; axis < 3; ++axis) {
      append_decimal(text, row.position[axis], plan.position_decimals);
    }
    append_decimal(text, row.rotation, 3);
    append_decimal(text, instance.scale, 3);
    text += '\n';
    ++rows.placed;
  }
  return rows;
}

}  // namespace

std::vector<std::string> write_instance_tables(const Instances& instances,
                                               const BlockReader& ground, const EnginePlan& plan,
                                               const std::filesystem::path& folder,
                                               const RunOptions& run, Summary& summary) {
  std::map<size_t, uint64_t> written;
  const auto append = [&](size_t table, std::string_view text) {
    write_at(folder / plan.instance_tables[table], written[table], bytes_of(text));
    written[table] += text.size();
  };
  const std::vector<TileEntry>& tiles = instances.tiles();
  const size_t batch = size_t{4} * worker_count(run);
  Progress progress(run, "instances", static_cast<double>(tiles.size()));
  for (size_t first = 0; first < tiles.size(); first += batch) {
    std::vector<TileRows> made(std::min(batch, tiles.size() - first));
    parallel_for(made.size(), run, [&](size_t i) {
      made[i] = rows_of(instances.read(tiles[first + i].key), ground, plan);
      progress.advance();
    });
    for (const TileRows& rows : made) {
      for (const auto& [table, text] : rows.text) {
        if (!written.contains(table)) append(table, "kind,x,y,z,rotation,scale\n");
        append(table, text);
      }
      summary.count("instances", rows.placed);
      summary.count("instances_off_the_edge", rows.outside);
    }
  }
  std::vector<std::string> files;
  files.reserve(written.size());
  for (const auto& [table, bytes] : written) files.push_back(plan.instance_tables[table]);
  return files;
}

}  // namespace talus
