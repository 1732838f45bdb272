#include "formats/gzip.h"
#include "formats/runtime_layout.h"
#include "talus/core/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto attempt = [](auto decode, talus::ByteView bytes) {
    try {
      static_cast<void>(decode(bytes));
    } catch (const talus::Error&) {  // NOLINT(bugprone-empty-catch): refusing is the right answer
    }
  };
  attempt(talus::decode_runtime_table, {data, size});
  attempt(talus::decode_runtime_index, {data, size});
  // Also as an index's content, which a fuzzer could not get past gzip's checksum.
  talus::ByteWriter index;
  index.put_array(std::string_view("TALUSIDX"));
  index.put(uint32_t{1});
  index.put_array(talus::gzip({data, size}));
  attempt(talus::decode_runtime_index, index.take());
  return 0;
}
