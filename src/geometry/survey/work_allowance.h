#pragma once

#include <cstdint>

#include "core/fail.h"

namespace talus {

/// Ends a search that tangled lines would make quadratic. It counts steps, so that it ends the
/// same surveys on every machine.
class WorkAllowance {
 public:
  explicit WorkAllowance(size_t items) : left_(200'000'000 + 500 * static_cast<int64_t>(items)) {}

  void spend(size_t steps = 1) {
    left_ -= static_cast<int64_t>(steps);
    if (left_ < 0) {
      fail(
          "too many of the survey's lines run over or close beside one another. Leave out the "
          "layers that are not ground, such as hatching.");
    }
  }

 private:
  int64_t left_;
};

}  // namespace talus
