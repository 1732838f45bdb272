#include "core/bytes.h"
#include "recipe/steps/recipe.h"
#include "talus/core/error.h"

// Planning opens no data and fetches nothing.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace recipes = talus::recipes;
  try {
    const recipes::Setting file =
        recipes::parse_settings(talus::text_of({data, size}), "fuzz.toml", "absent");
    (void)recipes::plan_recipe(file, "fuzz", {});
  } catch (const talus::Error&) {
    return 0;
  }
  return 0;
}
