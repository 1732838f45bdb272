#include "talus/jobs/classify.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_classify(Command& command) {
  auto& clouds = command.argument<std::vector<std::string>>(
      "CLOUD", "LAS, LAZ or COPC files, or folders, zip files or URLs of them");
  auto& output = command.output("OUT", "The .las or .laz file to write, or a folder for several");
  auto& options = command.options_of<ClassifyOptions>();
  command.on_job([&](const RunOptions& run) { return classify(clouds, output, options, run); });
}

const Registration classify_command("classify", "Mark the bare earth in point clouds",
                                    define_classify);

}  // namespace
}  // namespace talus::cli
