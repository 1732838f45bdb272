#include <sstream>

#include "core/bytes.h"
#include "inputs/tables/csv_reader.h"
#include "talus/core/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::istringstream input{std::string(talus::text_of({data, size}))};
  try {
    const auto is_header = [](std::span<const std::string> keys) { return keys.size() > 1; };
    talus::CsvReader rows(input, "fuzz.csv", is_header, "two columns");
    while (rows.next()) std::ignore = rows.number(1);
  } catch (const talus::Error&) {  // NOLINT(bugprone-empty-catch): refusing is right
  }
  return 0;
}
