#pragma once

#include "sources/mesh/readers/readers.h"
#include "talus/core/error.h"

namespace talus::testing {

/// Runs one reader on a fuzzer's bytes, as a file in a folder that has no others.
inline int fuzz_mesh_reader(void (*read)(MeshInput&, MeshSink&), const uint8_t* data, size_t size) {
  const std::string path = "/vsimem/fuzz/mesh.scn";
  const SourceOptions options{.mesh = {.placed = true}};
  try {
    MeshInput input(path, {data, size}, "");
    MeshSink sink(path, options, [](const MeshSink::Batch&) {});
    read(input, sink);
    sink.finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refusing is right
  }
  return 0;
}

}  // namespace talus::testing
