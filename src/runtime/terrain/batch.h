#pragma once

#include "core/fail.h"

namespace talus {

inline void check_batch(size_t questions, size_t answers) {
  if (questions != answers) {
    fail("a batch of {} queries was given a span of {}. Make them equally long.", questions,
         answers);
  }
}

}  // namespace talus
