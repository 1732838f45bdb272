#include "sources/mesh/readers/fbx_tree.h"

#include <cpl_conv.h>

#include <algorithm>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/mesh/readers/readers.h"

namespace talus {
namespace {

bool is_wanted_fbx_array(std::string_view name) {
  return name == "Vertices" || name == "PolygonVertexIndex" || name == "Materials" ||
         name == "UV" || name == "UVIndex";
}

template <class T>
FbxValue fbx_number(T number) {
  return {std::is_integral_v<T> ? static_cast<int64_t>(number) : 0, static_cast<double>(number)};
}

class BinaryFbxParser {
 public:
  explicit BinaryFbxParser(ByteView bytes) : reader_(bytes) {}

  FbxNode parse() {
    std::ignore = reader_.view(23, "the header");
    is_wide_ = reader_.get<uint32_t>("the version") >= 7500;
    FbxNode root;
    while (read_node(root, 0)) {
    }
    return root;
  }

 private:
  uint64_t length() {
    return is_wide_ ? reader_.get<uint64_t>("a record") : reader_.get<uint32_t>("a record");
  }

  /// False at the empty record that ends a list.
  bool read_node(FbxNode& parent, size_t depth) {
    const uint64_t end = length();
    const uint64_t value_count = length();
    length();
    const std::string name(text_of(reader_.view(reader_.get<uint8_t>("a name"), "a name")));
    if (end == 0) return false;
    if (depth > max_mesh_nesting) fail("records nest more than {} deep", max_mesh_nesting);
    FbxNode& node = parent.children.emplace_back(FbxNode{name});
    for (uint64_t i = 0; i < value_count; ++i) read_value(node);
    while (reader_.offset() < end && read_node(node, depth + 1)) {
    }
    if (reader_.offset() != end)
      fail("the record {} at byte {} is damaged", quoted_excerpt(name), reader_.offset());
    return true;
  }

  template <class T>
  void read_number(FbxNode& node) {
    node.values.push_back(fbx_number(reader_.get<T>("a number")));
  }

  template <class T>
  void read_array(FbxNode& node) {
    const auto [count, encoding, size] = reader_.get<std::array<uint32_t, 3>>("an array");
    const ByteView stored = reader_.view(size, "an array");
    if (!is_wanted_fbx_array(node.name) || count == 0) return;
    // Deflate packs no better than 1032 to 1.
    const uint64_t needed = uint64_t{count} * sizeof(T);
    bool is_whole = encoding == 0 ? needed == size : needed <= uint64_t{size} * 1032;
    std::vector<T> values(is_whole ? count : 0);
    if (is_whole && encoding == 0) {
      std::memcpy(values.data(), stored.data(), needed);
    } else if (is_whole) {
      const GdalSession quiet;
      size_t written = 0;
      is_whole = CPLZLibInflate(stored.data(), size, values.data(), needed, &written) != nullptr &&
                 written == needed;
    }
    if (!is_whole) fail("the array \"{}\" before byte {} is damaged", node.name, reader_.offset());
    node.array.assign(values.begin(), values.end());
  }

  void read_value(FbxNode& node) {
    switch (const char type = reader_.get<char>("a value")) {
      case 'B':
      case 'C':
        return read_number<uint8_t>(node);
      case 'Y':
        return read_number<int16_t>(node);
      case 'I':
        return read_number<int32_t>(node);
      case 'L':
        return read_number<int64_t>(node);
      case 'F':
        return read_number<float>(node);
      case 'D':
        return read_number<double>(node);
      case 'b':
      case 'c':
        return read_array<uint8_t>(node);
      case 'i':
        return read_array<int32_t>(node);
      case 'l':
        return read_array<int64_t>(node);
      case 'f':
        return read_array<float>(node);
      case 'd':
        return read_array<double>(node);
      case 'R':
      case 'S': {
        const ByteView text = reader_.view(reader_.get<uint32_t>("a text"), "a text");
        node.values.push_back({.text = std::string(type == 'S' ? text_of(text) : "")});
        return;
      }
      default:
        fail("byte {} is not the type of a value, so the file is damaged", reader_.offset());
    }
  }

  ByteReader reader_;
  bool is_wide_ = false;
};

class TextFbxParser {
 public:
  explicit TextFbxParser(MeshInput& input) : input_(input), text_(input.text()) {}

  void read_children(FbxNode& parent, size_t depth) {
    if (depth > max_mesh_nesting) fail_here("records nest too deep");
    for (std::string_view word = token(); word != "}" || depth == 0; word = token()) {
      if (word.empty() && depth == 0) return;
      if (word.empty()) fail_here("the file ends inside a record. It is cut short.");
      if (word == "a:") {
        read_array(parent);
      } else if (word.ends_with(':')) {
        parent.children.push_back({std::string(word.substr(0, word.size() - 1))});
      } else if (parent.children.empty() || word == "}") {
        fail_here("expected the name of an FBX record, found " + quoted_excerpt(word));
      } else if (word == "{") {
        read_children(parent.children.back(), depth + 1);
      } else if (word.starts_with('"')) {
        parent.children.back().values.push_back(
            {.text = std::string(word.substr(1, word.size() - 2))});
      } else {
        parent.children.back().values.push_back(
            {integer_in(word).value_or(0), real_in(word).value_or(0)});
      }
    }
  }

 private:
  [[noreturn]] void fail_here(std::string_view message) const {
    fail("{}: {}", input_.place_of(at_), message);
  }

  /// A brace, a quoted text, a name with its colon or a bare word. Empty at the end.
  std::string_view token() {
    while ((at_ = std::min(text_.find_first_not_of(" \t\r\n,", at_), text_.size())) <
               text_.size() &&
           text_[at_] == ';') {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    }
    if (at_ == text_.size()) return {};
    const size_t start = at_;
    size_t end = start + 1;
    if (text_[start] == '"') {
      end = text_.find('"', end) + 1;
      if (end == 0) fail_here("a quote is never closed");
    } else if (text_[start] != '{' && text_[start] != '}') {
      end = std::min(text_.find_first_of(" \t\r\n,{}:", start), text_.size());
      if (end < text_.size() && text_[end] == ':') ++end;
    }
    at_ = end;
    return text_.substr(start, end - start);
  }

  /// Stops before the closing brace.
  void read_array(FbxNode& node) {
    const bool is_wanted = is_wanted_fbx_array(node.name);
    for (std::string_view word = token(); !word.empty(); word = token()) {
      if (word == "}") {
        --at_;
        return;
      }
      if (!is_wanted) continue;
      const std::optional<double> number = real_in(word);
      if (!number) fail_here("expected a number, found " + quoted_excerpt(word));
      node.array.push_back(*number);
    }
  }

  MeshInput& input_;
  std::string_view text_;
  size_t at_ = 0;
};

}  // namespace

const FbxNode& FbxNode::child(std::string_view wanted) const {
  static const FbxNode none;
  const auto found = std::ranges::find(children, wanted, &FbxNode::name);
  return found == children.end() ? none : *found;
}

const FbxValue& FbxNode::value(size_t index) const {
  static const FbxValue none;
  return index < values.size() ? values[index] : none;
}

bool is_binary_fbx(const MeshInput& input) {
  return text_of(input.bytes()).starts_with("Kaydara FBX Binary");
}

FbxNode parse_fbx(MeshInput& input) {
  if (!is_binary_fbx(input)) {
    FbxNode root;
    TextFbxParser(input).read_children(root, 0);
    return root;
  }
  try {
    return BinaryFbxParser(input.bytes()).parse();
  } catch (const Error& error) {
    fail("{}: {}", input.path(), error.what());
  }
}

}  // namespace talus
