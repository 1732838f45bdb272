#include "core/bytes.h"
#include "talus/core/error.h"
#include "vectors/attribute_filter.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const talus::Feature feature{
      1, "lines", {{"a", std::string("Höhe")}, {"b", 2.5}, {"c", int64_t{3}}, {"d", true}}};
  try {
    std::ignore = talus::AttributeFilter(talus::text_of({data, size})).matches(feature);
  } catch (const talus::Error&) {
    return 0;
  }
  return 0;
}
