#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "talus/core/summary.h"
#include "talus/formats/terrain_table.h"

namespace talus::recipes {

/// One job of a recipe.
struct Step {
  /// As in "export unreal".
  std::string name;
  /// Where the recipe asks for it, to start its errors with. Empty if they say so themselves.
  std::string origin;
  std::filesystem::path output;
  /// The layer that it writes, if the output is an archive.
  std::optional<Layer> layer;
  /// Checks the files that it reads, before any step runs. May be empty.
  std::function<void()> check;
  /// Changes with its settings and all that it reads; called once the steps before it are done.
  /// Nothing means that only running it can tell.
  std::function<std::optional<uint64_t>()> inputs;
  std::function<Summary(const RunOptions&)> run;
};

/// Changes when a terrain's layer does, or any of its layers. Zero if there is no such terrain.
[[nodiscard]] uint64_t terrain_fingerprint(const std::filesystem::path& terrain,
                                           std::optional<Layer> layer = {});

/// What earlier runs made, and from what. It is kept in a file, whose loss destroys nothing.
class Ledger {
 public:
  explicit Ledger(std::filesystem::path file);

  /// Whether the step was last run on these inputs, and its output is untouched since.
  [[nodiscard]] bool is_current(const Step& step, uint64_t inputs) const;
  /// Whether some step's last output had this fingerprint.
  [[nodiscard]] bool has_made(uint64_t output) const;
  /// Notes that the step has just run. Returns false if its output is what it was the time before.
  bool record(const Step& step, uint64_t inputs);

 private:
  struct Entry {
    uint64_t inputs = 0;
    uint64_t output = 0;
    /// The time of the output's newest file. Newer ones, such as an engine's, do not count.
    int64_t newest = 0;
  };

  std::filesystem::path file_;
  std::map<uint64_t, Entry> entries_;
};

}  // namespace talus::recipes
