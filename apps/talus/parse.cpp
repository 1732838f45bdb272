#include <algorithm>
#include <charconv>
#include <cmath>

#include "command.h"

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
