#pragma once

#include <glm/vec3.hpp>
#include <string_view>
#include <vector>

#include "sources/mesh/mesh_input.h"

namespace talus {

/// A code and its value. A text file's numbers stay text until they are asked for.
struct DxfGroup {
  int code = 0;
  std::string_view text;
  double number = 0;
  size_t offset = 0;
};

/// Reads a text or binary DXF file record by record: a group with code 0, and those that follow it.
class DxfRecords {
 public:
  explicit DxfRecords(MeshInput& input);

  [[nodiscard]] bool is_binary() const { return is_binary_; }
  /// False at the record "EOF". Throws Error if the file ends before that.
  bool next();

  [[nodiscard]] std::string_view type() const { return head_.text; }
  [[nodiscard]] const std::vector<DxfGroup>& groups() const { return groups_; }
  [[nodiscard]] double number(const DxfGroup& group) const;
  /// A whole number within 32 bits.
  [[nodiscard]] int integer(const DxfGroup& group) const;

  /// These take the record's first group with `code`.
  [[nodiscard]] const DxfGroup* find(int code) const;
  [[nodiscard]] std::string_view text(int code) const;
  [[nodiscard]] double number(int code, double absent = 0) const;
  [[nodiscard]] int integer(int code, int absent = 0) const;
  /// From the codes `code`, `code` + 10 and `code` + 20.
  [[nodiscard]] glm::dvec3 point(int code) const;

  /// Throws an Error with the file, the record's line or byte, and `message`.
  [[noreturn]] void fail_here(std::string_view message) const { fail_at(head_.offset, message); }

 private:
  [[noreturn]] void fail_at(size_t offset, std::string_view message) const;
  DxfGroup read_group();
  std::string_view take(size_t size);
  std::string_view take_until(char end);
  template <class T>
  T take_number();
  void read_binary_value(DxfGroup& group);

  MeshInput& input_;
  std::string_view data_;
  size_t at_ = 0;
  bool is_binary_ = false;
  bool has_short_codes_ = false;
  char line_end_ = '\n';
  DxfGroup head_;
  DxfGroup ahead_;
  std::vector<DxfGroup> groups_;
};

}  // namespace talus
