// Prints the CPU seconds that reading a cloud's points takes, which is the floor of any job on it.

#include <fmt/core.h>

#include <ctime>
#include <exception>

#include "sources/las/las_file.h"

int main(int count, char** arguments) try {
  if (count != 2) return 2;
  talus::Summary summary;
  const talus::LasFile file(arguments[1], summary);
  const std::clock_t start = std::clock();
  for (const talus::LasPart& part : file.parts())
    file.read(part, [](std::span<talus::LasPoint>) { return true; });
  fmt::print("{}\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
