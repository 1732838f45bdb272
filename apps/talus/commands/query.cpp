#include "talus/jobs/query.h"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include "command.h"
#include "talus/core/error.h"

namespace talus::cli {
namespace {

struct QueryArguments {
  std::filesystem::path terrain;
  std::filesystem::path points;
  QueryOptions options;
  bool quiet = false;
};

int run_query(QueryArguments& arguments) {
  std::ifstream file;
  if (!arguments.points.empty() && arguments.points != "-") {
    arguments.options.table_name = arguments.points.string();
    if (std::filesystem::is_directory(arguments.points)) {
      throw Error(arguments.options.table_name + ": is a folder, not a CSV file.");
    }
    file.open(arguments.points, std::ios::binary);
    if (!file) {
      throw Error(arguments.options.table_name +
                  ": cannot be read: " + std::generic_category().message(errno) + ".");
    }
  }
  const Summary summary =
      query(arguments.terrain, file.is_open() ? file : std::cin, std::cout, arguments.options);
  if (!arguments.quiet) {
    for (const std::string& note : summary.notes()) std::cerr << "note: " << note << '\n';
  }
  for (const std::string& warning : summary.warnings()) std::cerr << "warning: " << warning << '\n';
  return 0;
}

void define_query(Command& command) {
  auto& arguments = command.state<QueryArguments>();
  QueryOptions& options = arguments.options;
  command.option("TERRAIN", "", "An archive or a Cesium folder", arguments.terrain,
                 Command::Need::required);
  command.option("POINTS", "", "A CSV file with x,y or lon,lat (default: standard input)",
                 arguments.points);
  command.option("--crs", "CRS", "The CRS of the points (default: the terrain's own coordinates)",
                 options.crs);
  command.flag("--normal", "Add the smooth normal: x east, y north, z up", options.normal);
  command.flag("--sharp-normal", "Add the triangle's own normal instead", options.sharp_normal);
  command.flag("--material", "Add the material, or the strongest painted layer", options.material);
  command.choice<Layer>("--surface", "Which to ask, of an archive with both (default: height)",
                        {{"height", Layer::height}, {"mesh", Layer::mesh}}, options.surface);
  command.flag("--quiet", "Print no notes", arguments.quiet);
  command.on_run([&arguments] { return run_query(arguments); });
}

const Registration query_command("query", "Add the ground's height to each row of a CSV file",
                                 define_query);

}  // namespace
}  // namespace talus::cli
