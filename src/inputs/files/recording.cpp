#include "inputs/files/recording.h"

#include <filesystem>

#include "core/input_log.h"
#include "inputs/crs/transformation_pool.h"
#include "inputs/files/input_state.h"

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
  record_file(given);
  return wkt_of(parse_crs(given));
}

}  // namespace talus
