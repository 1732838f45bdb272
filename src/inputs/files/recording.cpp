#include "inputs/files/recording.h"

#include <filesystem>

#include "core/fail.h"
#include "core/input_log.h"
#include "inputs/files/input_state.h"
#include "inputs/files/side_files.h"

namespace talus {

void record_input(const Input& input) {
  if (InputLog::current() == nullptr) return;
  const std::optional<InputState> known = InputLog::find(input);
  InputLog::add(input, known ? *known : state_of(input));
}

void record_file(const std::string& path) {
  if (path.starts_with("http://") || path.starts_with("https://")) return record_server(path);
  record_input({Input::Kind::file, outermost_file(path)});
}

void record_search(const std::string& start) {
  // A zip's names change only with the zip.
  if (!start.starts_with("/vsi")) record_input({Input::Kind::search, start});
}

void record_server(const std::string& name) { record_input({Input::Kind::server, name}); }

std::string read_crs_option(const std::string& given) {
  if (std::error_code not_a_file; !std::filesystem::is_regular_file(given, not_a_file))
    return given;
  const std::optional<std::string> crs = crs_in_file(given);
  if (!crs) fail("{}: holds no CRS that PROJ knows. It should be WKT, as in a .prj file.", given);
  return *crs;
}

}  // namespace talus
