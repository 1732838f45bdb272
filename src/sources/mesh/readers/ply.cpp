// Written by hand: Assimp rounds positions to floats, and holds every face in memory at once.

#include <algorithm>
#include <cstring>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/readers.h"

namespace talus {
namespace {

enum class PlyType : uint8_t { int8, uint8, int16, uint16, int32, uint32, float32, float64 };
enum class PlyEncoding : uint8_t { text, little_endian, big_endian };
/// What a property is read for. The first five are also places in a vertex's values.
enum class PlyUse : uint8_t { x, y, z, u, v, corners, corner_uvs, material, none };

size_t size_of(PlyType type) {
  constexpr std::array<size_t, 8> sizes{1, 1, 2, 2, 4, 4, 4, 8};
  return sizes[static_cast<size_t>(type)];
}

struct PlyProperty {
  PlyType type = PlyType::uint8;
  /// For a list, the type of its length.
  std::optional<PlyType> length_type;
  PlyUse use = PlyUse::none;
};

struct PlyElement {
  std::string name;
  uint64_t count = 0;
  std::vector<PlyProperty> properties;

  [[nodiscard]] bool has(PlyUse use) const {
    return std::ranges::find(properties, use, &PlyProperty::use) != properties.end();
  }
};

PlyType ply_type(std::string_view word, const LineCursor& lines) {
  constexpr std::array names{"char",  "uchar",  "short",   "ushort", "int",   "uint",
                             "float", "double", "int8",    "uint8",  "int16", "uint16",
                             "int32", "uint32", "float32", "float64"};
  const auto* found = std::ranges::find(names, word);
  if (found == names.end()) lines.fail_here("unknown property type " + quoted_excerpt(word));
  return static_cast<PlyType>((found - names.begin()) % 8);
}

PlyUse ply_use(const std::string& element, const std::string& name, bool is_list) {
  if (element == "vertex" && !is_list) {
    if (name == "x") return PlyUse::x;
    if (name == "y") return PlyUse::y;
    if (name == "z") return PlyUse::z;
    if (name == "s" || name == "u" || name == "texture_u") return PlyUse::u;
    if (name == "t" || name == "v" || name == "texture_v") return PlyUse::v;
  } else if (element == "face" || element == "tristrips") {
    if (is_list && (name == "vertex_indices" || name == "vertex_index")) return PlyUse::corners;
    if (is_list && name == "texcoord") return PlyUse::corner_uvs;
    if (!is_list && (name == "material_index" || name == "material")) return PlyUse::material;
  }
  return PlyUse::none;
}

template <class T>
T load_unaligned(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

double load_ply_value(const char* at, PlyType type) {
  switch (type) {
    case PlyType::int8:
      return load_unaligned<int8_t>(at);
    case PlyType::uint8:
      return load_unaligned<uint8_t>(at);
    case PlyType::int16:
      return load_unaligned<int16_t>(at);
    case PlyType::uint16:
      return load_unaligned<uint16_t>(at);
    case PlyType::int32:
      return load_unaligned<int32_t>(at);
    case PlyType::uint32:
      return load_unaligned<uint32_t>(at);
    case PlyType::float32:
      return load_unaligned<float>(at);
    case PlyType::float64:
      break;
  }
  return load_unaligned<double>(at);
}

bool is_binary_ply(const MeshInput& input) {
  LineCursor lines(input.path(), text_of(input.bytes()));
  if (!lines.next() || lines.word() != "ply") return false;
  while (lines.next()) {
    const std::string_view keyword = lines.word();
    if (keyword == "format") return lines.word() != "ascii";
    if (keyword == "end_header") break;
  }
  return false;
}

class PlyReader {
 public:
  PlyReader(MeshInput& input, MeshSink& sink)
      : input_(input),
        sink_(sink),
        is_raw_(is_binary_ply(input)),
        lines_(input.path(), is_raw_ ? text_of(input.bytes()) : input.text()) {}

  void read() {
    read_header();
    body_ = lines_.rest();
    if (encoding_ != PlyEncoding::text && !is_raw_)
      lines_.fail_here("this binary file was saved as text");
    bool has_vertices = false;
    for (const PlyElement& element : elements_) {
      element_ = &element;
      item_ = 0;
      if (element.count > body_.size() && !element.properties.empty()) {
        fail("{}: the header promises {} of {}, but only {} bytes follow. The file is cut short.",
             input_.path(), element.count, quoted_excerpt(element.name), body_.size());
      }
      if (element.name == "vertex") {
        read_vertices();
        has_vertices = true;
      } else if (element.has(PlyUse::corners) && has_vertices) {
        read_faces();
      } else if (element.has(PlyUse::corners)) {
        fail("{}: the faces come before the vertices. Save it with another program.",
             input_.path());
      } else if (element.name == "face" && element.count > 0) {
        fail("{}: its faces have no list named \"vertex_indices\".", input_.path());
      } else if (!element.properties.empty()) {
        for (; item_ < element.count; ++item_) read_item();
      }
    }
  }

 private:
  void read_header() {
    if (!lines_.next() || lines_.word() != "ply")
      lines_.fail_here("a PLY file starts with \"ply\"");
    while (true) {
      if (!lines_.next()) lines_.fail_here("the file ends before \"end_header\". It is cut short.");
      const std::string_view keyword = lines_.word();
      if (keyword == "end_header") break;
      if (keyword == "format") read_format();
      if (keyword == "comment" || keyword == "obj_info") read_comment();
      if (keyword == "property") read_property();
      if (keyword == "element") {
        const std::string name = lower_case(lines_.word());
        const int64_t count = integer_in(lines_.word()).value_or(-1);
        if (count < 0) lines_.fail_here("expected the number of elements");
        elements_.push_back({name, static_cast<uint64_t>(count)});
      }
    }
  }

  void read_format() {
    const std::string_view word = lines_.word();
    if (word == "binary_little_endian") {
      encoding_ = PlyEncoding::little_endian;
    } else if (word == "binary_big_endian") {
      encoding_ = PlyEncoding::big_endian;
    } else if (word != "ascii") {
      lines_.fail_here("unknown format " + quoted_excerpt(word));
    }
    sink_.findings().declared.format = word == "ascii" ? "PLY, text" : "PLY, binary";
  }

  void read_comment() {
    const std::string subject = lower_case(lines_.word());
    const std::string_view rest = without_outer_space(lines_.line());
    const std::string value = is_raw_ ? input_.decoded_name(rest) : std::string(rest);
    if (subject == "crs:" || subject == "crs") sink_.findings().declared.crs = value;
    if (subject == "texturefile") sink_.findings().materials["default"].texture = value;
  }

  void read_property() {
    if (elements_.empty()) lines_.fail_here("the property belongs to no element");
    PlyProperty property;
    std::string_view type = lines_.word();
    if (type == "list") {
      property.length_type = ply_type(lines_.word(), lines_);
      type = lines_.word();
    }
    property.type = ply_type(type, lines_);
    property.use =
        ply_use(elements_.back().name, lower_case(lines_.word()), property.length_type.has_value());
    if (property.use == PlyUse::x && encoding_ != PlyEncoding::text) {
      sink_.findings().declared.single_precision = property.type == PlyType::float32;
    }
    elements_.back().properties.push_back(property);
  }

  [[noreturn]] void fail_item(std::string_view message) const {
    const std::string text =
        fmt::format("{} {} of {}: {}", element_->name, item_ + 1, element_->count, message);
    if (encoding_ == PlyEncoding::text) lines_.fail_here(text);
    fail("{}: {}", input_.path(), text);
  }

  double value(PlyType type) {
    constexpr std::string_view cut_short = "the file ends here. It is cut short.";
    if (encoding_ == PlyEncoding::text) {
      std::string_view word = lines_.word();
      for (; word.empty(); word = lines_.word()) {
        if (!lines_.next()) fail_item(cut_short);
      }
      const std::optional<double> number = real_in(word);
      if (!number) fail_item("expected a number, found " + quoted_excerpt(word));
      return *number;
    }
    const size_t size = size_of(type);
    if (body_.size() < size) fail_item(cut_short);
    const char* at = body_.data();
    body_.remove_prefix(size);
    if (encoding_ == PlyEncoding::little_endian) return load_ply_value(at, type);
    std::array<char, 8> swapped{};
    std::reverse_copy(at, at + size, swapped.begin());
    return load_ply_value(swapped.data(), type);
  }

  void read_item() {
    for (const PlyProperty& property : element_->properties) {
      const auto use = static_cast<size_t>(property.use);
      if (!property.length_type) {
        scalars_[use] = value(property.type);
        continue;
      }
      const double length = value(*property.length_type);
      if (!(length >= 0 && length < 0x1p32)) fail_item(fmt::format("a list has {} items", length));
      lists_[use].clear();
      for (auto left = static_cast<uint32_t>(length); left > 0; --left) {
        lists_[use].push_back(value(property.type));
      }
    }
  }

  void read_vertices() {
    if (!element_->has(PlyUse::x) || !element_->has(PlyUse::y) || !element_->has(PlyUse::z)) {
      fail("{}: the vertices need the properties x, y and z", input_.path());
    }
    const bool has_uv = element_->has(PlyUse::u) && element_->has(PlyUse::v);
    std::vector<glm::dvec3>& vertices = sink_.vertices();
    if (!vertices.empty()) fail("{}: there are two lists of vertices", input_.path());
    vertices.reserve(std::min<uint64_t>(element_->count, body_.size() / 3));
    if (encoding_ == PlyEncoding::little_endian && !has_uv) read_plain_vertices();
    for (; item_ < element_->count; ++item_) {
      read_item();
      vertices.emplace_back(scalars_[0], scalars_[1], scalars_[2]);
      if (has_uv) uvs_.emplace_back(scalars_[3], scalars_[4]);
    }
  }

  /// The fast way, for vertices of a fixed size.
  void read_plain_vertices() {
    size_t stride = 0;
    std::array<size_t, 3> offsets{};
    std::array<PlyType, 3> types{};
    for (const PlyProperty& property : element_->properties) {
      if (property.length_type) return;
      if (property.use <= PlyUse::z) {
        offsets[static_cast<size_t>(property.use)] = stride;
        types[static_cast<size_t>(property.use)] = property.type;
      }
      stride += size_of(property.type);
    }
    for (; item_ < element_->count && body_.size() >= stride; ++item_) {
      sink_.vertices().emplace_back(load_ply_value(&body_[offsets[0]], types[0]),
                                    load_ply_value(&body_[offsets[1]], types[1]),
                                    load_ply_value(&body_[offsets[2]], types[2]));
      body_.remove_prefix(stride);
    }
  }

  /// The fast way, for as long as faces are nothing but three good 32-bit indices.
  void read_plain_triangles() {
    constexpr size_t stride = 1 + sizeof(glm::uvec3);
    const size_t vertex_count = sink_.vertices().size();
    std::string_view body = body_;
    uint64_t item = item_;
    for (; item < element_->count && body.size() >= stride && body[0] == 3; ++item) {
      const auto corners = load_unaligned<std::array<uint32_t, 3>>(&body[1]);
      if (std::max({corners[0], corners[1], corners[2]}) >= vertex_count) break;
      sink_.triangle({corners[0], corners[1], corners[2]});
      body.remove_prefix(stride);
    }
    body_ = body;
    item_ = item;
  }

  void read_faces() {
    const PlyProperty& first = element_->properties.front();
    const bool is_strips = element_->name == "tristrips";
    const bool is_plain = encoding_ == PlyEncoding::little_endian && !is_strips && uvs_.empty() &&
                          element_->properties.size() == 1 && first.length_type <= PlyType::uint8 &&
                          (first.type == PlyType::int32 || first.type == PlyType::uint32);
    const bool has_material = element_->has(PlyUse::material);
    std::optional<double> material;
    for (; item_ < element_->count; ++item_) {
      if (is_plain) read_plain_triangles();
      if (item_ == element_->count) break;
      read_item();
      if (has_material && material != scalars_[static_cast<size_t>(PlyUse::material)]) {
        material = scalars_[static_cast<size_t>(PlyUse::material)];
        sink_.select({.material = fmt::format("material_{}", *material)});
      }
      if (is_strips) {
        add_strips();
      } else {
        add_face();
      }
    }
  }

  [[nodiscard]] uint32_t vertex_number(double index) const {
    const size_t count = sink_.vertices().size();
    if (!(index >= 0 && index < static_cast<double>(count)) || index != std::floor(index)) {
      fail_item(fmt::format("it uses vertex {}, but there are {}, counted from 0", index, count));
    }
    return static_cast<uint32_t>(index);
  }

  void add_face() {
    corners_.clear();
    corner_uvs_.clear();
    for (const double index : lists_[static_cast<size_t>(PlyUse::corners)]) {
      corners_.push_back(vertex_number(index));
    }
    const std::vector<double>& own = lists_[static_cast<size_t>(PlyUse::corner_uvs)];
    for (size_t i = 0; i < corners_.size(); ++i) {
      if (own.size() == 2 * corners_.size()) {
        corner_uvs_.emplace_back(own[2 * i], own[2 * i + 1]);
      } else if (!uvs_.empty()) {
        corner_uvs_.push_back(uvs_[corners_[i]]);
      }
    }
    sink_.polygon(corners_, corner_uvs_);
  }

  /// An index of -1 starts a new strip.
  void add_strips() {
    glm::uvec3 last(0);
    size_t length = 0;
    for (const double index : lists_[static_cast<size_t>(PlyUse::corners)]) {
      if (index == -1) {
        length = 0;
        continue;
      }
      last = {last.y, last.z, vertex_number(index)};
      if (++length >= 3)
        sink_.triangle(length % 2 == 1 ? last : glm::uvec3(last.y, last.x, last.z));
    }
  }

  static constexpr size_t use_count = static_cast<size_t>(PlyUse::none) + 1;

  MeshInput& input_;
  MeshSink& sink_;
  /// Whether `lines_` are bytes that were not decoded.
  bool is_raw_;
  LineCursor lines_;
  std::string_view body_;
  PlyEncoding encoding_ = PlyEncoding::text;
  std::vector<PlyElement> elements_;
  const PlyElement* element_ = nullptr;
  uint64_t item_ = 0;
  std::array<double, use_count> scalars_{};
  std::array<std::vector<double>, use_count> lists_;
  std::vector<glm::dvec2> uvs_;
  std::vector<uint32_t> corners_;
  std::vector<glm::dvec2> corner_uvs_;
};

}  // namespace

void read_ply(MeshInput& input, MeshSink& sink) { PlyReader(input, sink).read(); }

}  // namespace talus
