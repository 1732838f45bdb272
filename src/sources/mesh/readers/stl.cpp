#include <algorithm>
#include <cstring>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/readers.h"

namespace talus {
namespace {

constexpr size_t stl_header_size = 84;
constexpr size_t stl_facet_size = 50;

uint64_t stl_facet_count(ByteView bytes) {
  return ByteReader(bytes.subspan(stl_header_size - 4)).get<uint32_t>("the facet count");
}

/// Binary files may start with "solid" too, so their size and their zeros decide.
bool is_text_stl(MeshInput& input) {
  const ByteView bytes = input.bytes();
  if (bytes.size() >= stl_header_size &&
      bytes.size() == stl_header_size + stl_facet_size * stl_facet_count(bytes)) {
    return false;
  }
  std::string_view start = input.text().substr(0, 512);
  return start.find('\0') == std::string_view::npos && lower_case(take_word(start)) == "solid";
}

void read_binary_stl(const MeshInput& input, MeshSink& sink) {
  const ByteView bytes = input.bytes();
  if (bytes.size() < stl_header_size) fail("{}: the file is too short to be an STL", input.path());
  const auto is_printed = [](uint8_t byte) { return byte >= '\t'; };
  if (std::ranges::all_of(bytes.first(std::min<size_t>(bytes.size(), 512)), is_printed))
    fail("{}: it is text, but does not start with \"solid\" as an STL file does", input.path());
  const uint64_t count = stl_facet_count(bytes);
  const uint64_t present = (bytes.size() - stl_header_size) / stl_facet_size;
  if (count > present) {
    fail("{}: the file ends in facet {} of {}. It is cut short.", input.path(), present + 1, count);
  }
  sink.findings().declared = {.format = "STL, binary", .single_precision = true};
  for (uint64_t facet = 0; facet < count; ++facet) {
    std::array<float, 12> values{};
    std::memcpy(values.data(), &bytes[stl_header_size + facet * stl_facet_size], sizeof values);
    const uint32_t first = sink.release_vertices();
    for (size_t i = 3; i < values.size(); i += 3) {
      sink.vertices().emplace_back(values[i], values[i + 1], values[i + 2]);
    }
    sink.triangle({first, first + 1, first + 2});
  }
}

void read_text_stl(MeshInput& input, MeshSink& sink) {
  sink.findings().declared.format = "STL, text";
  LineCursor lines(input.path(), input.text());
  std::vector<glm::dvec3> loop;
  bool in_solid = false;
  while (lines.next()) {
    for (std::string_view word = lines.word(); !word.empty(); word = lines.word()) {
      const std::string keyword = lower_case(word);
      if (keyword == "vertex") {
        const double x = lines.real("the vertex's x");
        const double y = lines.real("the vertex's y");
        loop.emplace_back(x, y, lines.real("the vertex's z"));
      } else if (keyword == "endloop") {
        if (loop.size() < 3) lines.fail_here("the facet has fewer than 3 vertices");
        sink.polygon(std::span(&loop, 1));
        loop.clear();
      } else if (keyword == "solid" || keyword == "endsolid") {
        in_solid = keyword == "solid";
        if (in_solid) sink.select({.objects = {std::string(without_outer_space(lines.line()))}});
        break;
      }
    }
  }
  if (in_solid) lines.fail_here("the file ends before \"endsolid\". It is cut short.");
}

}  // namespace

void read_stl(MeshInput& input, MeshSink& sink) {
  if (is_text_stl(input)) {
    read_text_stl(input, sink);
  } else {
    read_binary_stl(input, sink);
  }
}

}  // namespace talus
