#pragma once
#include "talus/core/option_fields.h"

namespace talus {

struct SampleOptions {
  /// Pixels a side, from 2 to 65536. The ground is the same at any size, in more or less detail.
  int size = 1024;
};
void add_fields(OptionTable& table, SampleOptions& options);

}  // namespace talus
