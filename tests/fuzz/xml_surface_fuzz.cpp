#include "mesh_reader.h"
#include "sources/mesh/readers/xml_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto read = [](talus::MeshInput& input, talus::MeshSink& sink) {
    const talus::XmlFile file(input);
    if (!talus::read_citygml_relief(file, sink)) talus::read_landxml(file, input.path(), sink);
  };
  return talus::testing::fuzz_mesh_reader(read, data, size);
}
