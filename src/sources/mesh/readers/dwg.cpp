#include <random>

#include "core/cache.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "sources/mesh/readers/readers.h"

namespace talus {
namespace {

/// A folder of its own for one conversion. It is in the cache, since /tmp is often memory.
class ConversionFolder {
 public:
  ConversionFolder() : entry_(cache::Kind::conversions, random_id()) {}
  ConversionFolder(const ConversionFolder&) = delete;
  ConversionFolder& operator=(const ConversionFolder&) = delete;
  ~ConversionFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(entry_.folder(), ignored);
  }

  [[nodiscard]] std::string file(const char* name) const {
    return (entry_.folder() / name).string();
  }

 private:
  static uint64_t random_id() {
    std::random_device random;
    return std::uniform_int_distribution<uint64_t>()(random);
  }

  cache::Entry entry_;
};

std::string last_line_of(ByteView log) {
  const std::string_view text = without_outer_space(text_of(log));
  return quoted_excerpt(text.substr(text.rfind('\n') + 1));
}

}  // namespace

void with_dwg_as_dxf(MeshInput& input, Summary& summary,
                     const std::function<void(MeshInput&)>& read) {
  if (!text_of(input.bytes()).starts_with("AC")) {
    fail("{}: this is not a DWG file, which starts with \"AC\"", input.path());
  }
  const ConversionFolder folder;
  const std::string copy = folder.file("drawing.dwg");
  const std::string converted = folder.file("drawing.dxf");
  const std::string log = folder.file("log");
  write_file(copy, input.bytes());
  const std::optional<int> status =
      platform::run_program({"dwg2dxf", "-y", "-o", converted, copy}, log);
  if (!status) {
    fail(
        "{}: reading DWG needs LibreDWG's dwg2dxf on the PATH. Install it with `micromamba install "
        "-c conda-forge libredwg`, or save the drawing as DXF.",
        input.path());
  }
  if (*status != 0 || !std::filesystem::exists(converted)) {
    fail("{}: LibreDWG could not convert it, and said {}. Save the drawing as DXF.", input.path(),
         last_line_of(read_file(log)));
  }
  if (text_of(read_file(log)).find("ERROR") != std::string_view::npos) {
    summary.warn(
        input.path() +
        ": LibreDWG met parts that it cannot read. If ground is missing, save the drawing as DXF.");
  }
  const platform::MappedFile bytes(converted);
  MeshInput drawing(input.path() + " (as DXF)", bytes.bytes(), input.encoding());
  read(drawing);
}

void read_dwg(MeshInput& input, MeshSink& sink) {
  with_dwg_as_dxf(input, sink.findings().summary,
                  [&sink](MeshInput& drawing) { read_converted_dxf(drawing, sink); });
  sink.findings().declared.format = "DWG";
}

}  // namespace talus
