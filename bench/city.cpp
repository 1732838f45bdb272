// bench_city folder FRACTION      writes the generated city, and prints its folder
// bench_city simplify FRACTION    prints the CPU seconds of one meshopt_simplify to a quarter
// bench_city levels ARCHIVE       prints each level's tiles, largest tile and error

#include "common/city.h"

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <cfloat>
#include <cmath>
#include <ctime>
#include <map>
#include <string>

#include "archive/open_store.h"

namespace {

void time_meshopt(double fraction) {
  const talus::bench::CleanCity city = talus::bench::clean_city(fraction);
  double relief = 0;
  for (size_t i = 0; i < city.indices.size(); i += 3) {
    relief += std::abs(city.positions[city.indices[i]].z - city.positions[city.indices[i + 1]].z);
  }
  std::vector<uint32_t> result(city.indices.size());
  const std::clock_t start = std::clock();
  const size_t kept = meshopt_simplify(
      result.data(), city.indices.data(), city.indices.size(), &city.positions[0].x,
      city.positions.size(), sizeof(glm::vec3), city.indices.size() / 12 * 3, FLT_MAX, 0, nullptr);
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("{} {} {} {} {}\n", seconds, city.positions.size(), city.indices.size() / 3, kept / 3,
             3 * relief / static_cast<double>(city.indices.size()));
}

void print_levels(const char* archive) {
  struct Level {
    int tiles = 0;
    uint32_t triangles = 0;
    uint32_t bytes = 0;
    float error = 0;
  };
  std::map<int, Level> levels;
  for (const talus::TileEntry& tile : talus::open_store(archive)->index(talus::Layer::mesh)) {
    Level& level = levels[tile.key.level];
    level = {level.tiles + 1, std::max(level.triangles, tile.count),
             std::max(level.bytes, tile.stored_size), std::max(level.error, tile.error)};
  }
  for (const auto& [number, level] : levels) {
    fmt::print("{} {} {} {} {}\n", number, level.tiles, level.triangles, level.bytes, level.error);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const std::string mode = count == 3 ? arguments[1] : "";
  if (mode == "folder") {
    fmt::print("{}\n", talus::bench::city_folder(std::stod(arguments[2])).string());
  } else if (mode == "simplify") {
    time_meshopt(std::stod(arguments[2]));
  } else if (mode == "levels") {
    print_levels(arguments[2]);
  } else {
    fmt::print(stderr, "usage: bench_city folder|simplify FRACTION, or levels ARCHIVE\n");
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
