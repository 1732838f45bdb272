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
  OptionTable& table = command.table();
  table.add("TERRAIN", arguments.terrain, "", "An archive or a Cesium folder", {.required = true});
  table.add("POINTS", arguments.points, "",
            "A CSV file with x,y or lon,lat (default: standard input)");
  add_fields(table, arguments.options);
  table.add("quiet", arguments.quiet, "", "Print no notes");
  command.on_run([&arguments] { return run_query(arguments); });
}

const Registration query_command("query", "Add the ground's height to each row of a CSV file",
                                 define_query);

}  // namespace
}  // namespace talus::cli
