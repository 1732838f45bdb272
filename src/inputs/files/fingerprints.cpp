#include "inputs/files/fingerprints.h"

#include <fmt/core.h>

#include <set>

#include <filesystem>
#include "core/hash.h"
#include "inputs/files/input_state.h"

namespace talus {
namespace {

// A record's fingerprint is the file's size and time, one of these, and a hash.
constexpr char before_checksum = '#';
constexpr char before_stamp = '~';

std::string record_text(const InputState& state) {
  return fmt::format("{}{}{:016x}", state.dated, state.contents ? before_checksum : before_stamp,
                     state.contents.value_or(hash_text(state.stamp)));
}

std::string_view dated_part(std::string_view text) {
  return text.substr(0, std::min(text.find(before_checksum), text.find(before_stamp)));
}

std::string_view hash_part(std::string_view text) { return text.substr(dated_part(text).size()); }

uint64_t contents_of(const Input& input, InputState state) {
  if (const auto known = InputLog::find(input); known && known->stamp == state.stamp)
    state.contents = state.contents ? state.contents : known->contents;
  if (!state.contents) state.contents = checksum_of_input(input.path);
  InputLog::add(input, state);
  return *state.contents;
}

}  // namespace

std::string fingerprint_of(const Inputs& inputs) {
  uint64_t size = 0;
  for (const auto& [input, state] : inputs) size += state.size;
  uint64_t hash = 0;
  for (const auto& [input, state] : inputs) {
    if (input.kind == Input::Kind::search || state.stamp.empty()) continue;
    const bool is_compared = state.size > 0 && size <= most_compared_bytes;
    hash =
        is_compared ? hash_number(contents_of(input, state), hash) : hash_text(state.stamp, hash);
  }
  return fmt::format("{:016x}", hash);
}

void take_checksums(const InputLog& log) { std::ignore = fingerprint_of(log.inputs()); }

void describe_inputs(std::span<const std::string> paths, const InputLog& log, LayerInfo& layer) {
  const Inputs inputs = log.inputs();
  std::set<std::string> described;
  layer.sources.clear();
  for (const std::string& path : paths) {
    const auto found =
        inputs.find({Input::Kind::file, *described.insert(outermost_file(path)).first});
    layer.sources.push_back({path, found == inputs.end() ? "" : record_text(found->second)});
  }
  layer.other_inputs.clear();
  for (const auto& [input, state] : inputs) {
    if (input.kind == Input::Kind::file && !state.stamp.empty() && !described.contains(input.path))
      layer.other_inputs.push_back({input.path, record_text(state)});
  }
}

bool has_changed(const SourceRecord& record) {
  if (record.fingerprint.empty() || is_remote_file(record.path)) return false;
  const Input input{Input::Kind::file, outermost_file(record.path)};
  InputState now = state_of(input);
  if (now.stamp.empty()) return false;
  // Version 0.1 kept sizes and times alone, and only a plain file's can be compared.
  if (hash_part(record.fingerprint).empty()) {
    return std::filesystem::is_regular_file(record.path) &&
           !record.fingerprint.starts_with(now.dated);
  }
  if (has_checksum(record) && now.size <= most_compared_bytes)
    now.contents = contents_of(input, now);
  return hash_part(record_text(now)) != hash_part(record.fingerprint);
}

bool is_same_version(const SourceRecord& a, const SourceRecord& b) {
  if (has_checksum(a) && has_checksum(b))
    return hash_part(a.fingerprint) == hash_part(b.fingerprint);
  return dated_part(a.fingerprint) == dated_part(b.fingerprint);
}

bool has_checksum(const SourceRecord& record) {
  return hash_part(record.fingerprint).starts_with(before_checksum);
}

}  // namespace talus
