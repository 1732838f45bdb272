#pragma once

#include <filesystem>
#include <map>

#include "core/input_log.h"
#include "recipe/steps/step.h"

namespace talus::recipes {

/// What earlier runs made, and from what. It is kept in a file, whose loss destroys nothing.
class Ledger {
 public:
  explicit Ledger(std::filesystem::path file);

  /// Whether the step's output is as its last run left it.
  [[nodiscard]] bool is_untouched(const Step& step) const;
  /// Whether it is, and that run had these settings, and all that it opened is still the same.
  [[nodiscard]] bool is_current(const Step& step, uint64_t settings) const;
  /// Whether some step's last output had this fingerprint.
  [[nodiscard]] bool has_made(uint64_t output) const;
  /// Notes that the step has just run. Returns false if its output is what it was the time before.
  bool record(const Step& step, uint64_t settings, const Inputs& opened);

 private:
  struct Entry {
    uint64_t settings = 0;
    WrittenFiles output;
    /// The stamp of each.
    std::map<Input, std::string> opened;
  };

  std::filesystem::path file_;
  std::map<uint64_t, Entry> entries_;
};

}  // namespace talus::recipes
