#include "recipe/steps/ledger.h"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "archive/open_store.h"
#include "core/credentials.h"
#include "core/files.h"
#include "core/hash.h"
#include "inputs/files/input_state.h"

namespace talus::recipes {
namespace {

WrittenFiles output_of_step(const Step& step) {
  if (step.layer && is_archive_path(step.output))
    return {terrain_fingerprint(step.output, step.layer)};
  return written_files(step.output);
}

uint64_t key_of_step(const Step& step) {
  return hash_text(step.output.string(), hash_text(step.name));
}

}  // namespace

Ledger::Ledger(std::filesystem::path file) : file_(std::move(file)) {
  std::ifstream text(file_);
  size_t count = 0;
  Entry entry;
  for (uint64_t key = 0;
       text >> key >> entry.settings >> entry.output.fingerprint >> entry.output.stamps >> count;) {
    entry.opened.clear();
    std::string path;
    std::string stamp;
    for (int kind = 0; count > 0 && text >> kind >> std::quoted(path) >> std::quoted(stamp);
         --count)
      entry.opened[{static_cast<Input::Kind>(kind), path}] = stamp;
    if (count == 0) entries_[key] = entry;
  }
}

bool Ledger::is_untouched(const Step& step) const {
  const auto found = entries_.find(key_of_step(step));
  return found != entries_.end() && found->second.output.fingerprint != 0 &&
         found->second.output == output_of_step(step);
}

bool Ledger::is_current(const Step& step, uint64_t settings) const {
  if (!is_untouched(step)) return false;
  const Entry& entry = entries_.at(key_of_step(step));
  const InputLog lists_each_folder_once;
  return entry.settings == settings && std::ranges::all_of(entry.opened, [](const auto& input) {
           return state_of(input.first).stamp == input.second;
         });
}

bool Ledger::has_made(uint64_t output) const {
  return std::ranges::any_of(
      entries_, [&](const auto& entry) { return entry.second.output.fingerprint == output; });
}

bool Ledger::record(const Step& step, uint64_t settings, const Inputs& opened) {
  Entry& recorded = entries_[key_of_step(step)];
  const uint64_t before = recorded.output.fingerprint;
  recorded = {settings, output_of_step(step), {}};
  for (const auto& [input, state] : opened) {
    // Without its password a URL cannot be asked from here, so its step runs each time.
    const std::string path = without_credentials(input.path);
    recorded.opened[{path == input.path ? input.kind : Input::Kind::server, path}] = state.stamp;
  }
  std::ostringstream text;
  for (const auto& [key, entry] : entries_) {
    text << key << ' ' << entry.settings << ' ' << entry.output.fingerprint << ' '
         << entry.output.stamps << ' ' << entry.opened.size();
    for (const auto& [input, stamp] : entry.opened) {
      text << "\n  " << static_cast<int>(input.kind) << ' ' << std::quoted(input.path) << ' '
           << std::quoted(stamp);
    }
    text << '\n';
  }
  replace_file(file_, bytes_of(text.view()));
  return recorded.output.fingerprint != before;
}

}  // namespace talus::recipes
