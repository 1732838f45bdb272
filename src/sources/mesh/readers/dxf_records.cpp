#include "sources/mesh/readers/dxf_records.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "core/text.h"

namespace talus {

DxfRecords::DxfRecords(MeshInput& input) : input_(input), data_(text_of(input.bytes())) {
  constexpr size_t sentinel_size = 22;
  is_binary_ = data_.starts_with("AutoCAD Binary DXF") && data_.size() > sentinel_size + 1;
  if (is_binary_) {
    at_ = sentinel_size;
    // Before release 13 a code is one byte, and the first is 0.
    has_short_codes_ = data_[at_ + 1] != '\0';
  } else {
    data_ = input.text();
    if (data_.substr(0, 4096).find('\n') == std::string_view::npos) line_end_ = '\r';
  }
  do {
    ahead_ = read_group();
  } while (ahead_.code != 0);
}

bool DxfRecords::next() {
  head_ = ahead_;
  groups_.clear();
  if (head_.text == "EOF") return false;
  while ((ahead_ = read_group()).code != 0) groups_.push_back(ahead_);
  return true;
}

void DxfRecords::fail_at(size_t offset, std::string_view message) const {
  if (is_binary_) fail("{}: byte {}: {}", input_.path(), offset, message);
  fail("{}: {}", input_.place_of(offset), message);
}

std::string_view DxfRecords::take(size_t size) {
  if (at_ >= data_.size() || size > data_.size() - at_) {
    fail_at(data_.size(), "the file ends before \"EOF\". It is cut short.");
  }
  at_ += size;
  return data_.substr(at_ - size, size);
}

std::string_view DxfRecords::take_until(char end) {
  const std::string_view text = take(std::min(data_.find(end, at_), data_.size()) - at_);
  ++at_;
  return text;
}

template <class T>
T DxfRecords::take_number() {
  return ByteReader(bytes_of(take(sizeof(T)))).get<T>("a number");
}

void DxfRecords::read_binary_value(DxfGroup& group) {
  const auto in = [code = group.code](int first, int last) {
    return code >= first && code <= last;
  };
  if (in(10, 59) || in(110, 149) || in(210, 239) || in(460, 469) || in(1010, 1059)) {
    group.number = take_number<double>();
  } else if (in(60, 79) || in(170, 179) || in(270, 289) || in(370, 389) || in(400, 409) ||
             in(1060, 1070)) {
    group.number = take_number<int16_t>();
  } else if (in(90, 99) || in(420, 429) || in(440, 459) || in(1071, 1071)) {
    group.number = take_number<int32_t>();
  } else if (in(160, 169)) {
    group.number = static_cast<double>(take_number<int64_t>());
  } else if (in(290, 299)) {
    group.number = take_number<uint8_t>();
  } else if (in(310, 319) || in(1004, 1004)) {
    take(take_number<uint8_t>());
  } else {
    group.text = take_until('\0');
  }
}

DxfGroup DxfRecords::read_group() {
  DxfGroup group{.offset = at_};
  if (is_binary_) {
    group.code = has_short_codes_ ? take_number<uint8_t>() : take_number<uint16_t>();
    if (has_short_codes_ && group.code == 255) group.code = take_number<uint16_t>();
    read_binary_value(group);
    return group;
  }
  std::string_view code;
  while (code.empty()) code = without_outer_space(take_until(line_end_));
  const std::optional<int64_t> number = integer_in(code);
  if (!number || *number < -5 || *number > 9999) {
    fail_at(at_ - 1, "expected a DXF group code, found " + quoted_excerpt(code));
  }
  group.code = static_cast<int>(*number);
  group.offset = at_;
  group.text = without_outer_space(take_until(line_end_));
  return group;
}

double DxfRecords::number(const DxfGroup& group) const {
  if (is_binary_) return group.number;
  const std::optional<double> value = real_in(group.text);
  if (!value) {
    fail_at(group.offset, fmt::format("expected a number for group {}, found {}", group.code,
                                      quoted_excerpt(group.text)));
  }
  return *value;
}

int DxfRecords::integer(const DxfGroup& group) const {
  const double value = number(group);
  if (!(std::abs(value) < 0x1p31)) fail_at(group.offset, fmt::format("{} is out of range", value));
  return static_cast<int>(value);
}

const DxfGroup* DxfRecords::find(int code) const {
  const auto found = std::ranges::find(groups_, code, &DxfGroup::code);
  return found == groups_.end() ? nullptr : &*found;
}

std::string_view DxfRecords::text(int code) const {
  const DxfGroup* group = find(code);
  return group == nullptr ? std::string_view() : group->text;
}

double DxfRecords::number(int code, double absent) const {
  const DxfGroup* group = find(code);
  return group == nullptr ? absent : number(*group);
}

int DxfRecords::integer(int code, int absent) const {
  const DxfGroup* group = find(code);
  return group == nullptr ? absent : integer(*group);
}

glm::dvec3 DxfRecords::point(int code) const {
  return {number(code), number(code + 10), number(code + 20)};
}

}  // namespace talus
