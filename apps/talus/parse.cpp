#include <algorithm>
#include <charconv>
#include <cmath>

#include "command.h"
#include "core/text.h"

namespace talus::cli {
namespace {

template <class T>
bool parse_all(std::string_view text, T& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end;
}

}  // namespace

void parse(const std::string& text, std::string& value) { value = text; }

void parse(const std::string& text, std::filesystem::path& value) { value = text; }

void parse(const std::string& text, int& value) {
  if (!parse_all(text, value)) throw UsageError("expected a whole number, found \"" + text + "\"");
}

void parse(const std::string& text, double& value) {
  if (!parse_all(text, value)) throw UsageError("expected a number, found \"" + text + "\"");
}

void parse(const std::string& text, Shard& value) {
  const size_t slash = text.find('/');
  if (slash == std::string::npos || !parse_all(text.substr(0, slash), value.index) ||
      !parse_all(text.substr(slash + 1), value.count) || value.index < 1 ||
      value.index > value.count) {
    throw UsageError("expected I/N with I from 1 to N, found \"" + text + "\"");
  }
}

void parse(const std::string& text, glm::dvec2& value) {
  const std::vector<double> numbers = parse_numbers(text, 2);
  value = {numbers[0], numbers[1]};
}

void parse(const std::string& text, glm::dvec3& value) {
  const std::vector<double> numbers = parse_numbers(text, 3);
  value = {numbers[0], numbers[1], numbers[2]};
}

void parse(const std::string& text, Box2& value) {
  const std::vector<double> edges = parse_numbers(text, 4);
  value = {{edges[0], edges[1]}, {edges[2], edges[3]}};
}

uint64_t parse_bytes(const std::string& text) {
  const std::string lower = lower_case(text);
  const size_t digits = lower.find_first_not_of("0123456789.");
  const std::string unit = digits == std::string::npos ? "" : lower.substr(digits);
  const size_t power = unit.empty() ? std::string::npos : std::string_view("kmgt").find(unit[0]);
  if (digits == 0 || digits > 9 || power == std::string::npos ||
      (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
    throw UsageError("expected a size such as 512M or 4G, found \"" + text + "\"");
  }
  double amount = 0;
  parse(lower.substr(0, digits), amount);
  return static_cast<uint64_t>(amount * static_cast<double>(uint64_t{1024} << (10 * power)));
}

std::vector<double> parse_numbers(const std::string& text, size_t count, char separator) {
  std::vector<double> numbers;
  bool valid = true;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    start = std::min(text.find_first_not_of(' ', start), end);
    valid = valid && parse_all(text.substr(start, end - start), numbers.emplace_back()) &&
            std::isfinite(numbers.back());
    start = end + 1;
  }
  if (!valid || numbers.size() != count) {
    throw UsageError("expected " + std::to_string(count) + " numbers with \"" + separator +
                     "\" between them, found \"" + text + "\"");
  }
  return numbers;
}

}  // namespace talus::cli
