#include "sources/mesh/readers/scenery_tokens.h"

#include <algorithm>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/text/decoder.h"
#include "sources/mesh/readers/readers.h"

namespace talus {
namespace {

constexpr int64_t most_scenery_includes = 5'000'000;
constexpr uint64_t most_repeated_scenery_bytes = uint64_t{1} << 32;
constexpr size_t longest_scenery_word = size_t{1} << 16;

bool is_scenery_blank(char byte) { return static_cast<uint8_t>(byte) <= ' ' || byte == ';'; }

bool starts_scenery_comment(std::string_view text) {
  return text.starts_with("//") || text.starts_with("/*");
}

}  // namespace

SceneryTokens::SceneryTokens(MeshInput& input)
    : folder_(folder_of(input.path())), stack_{{&input, input.text()}} {}

void SceneryTokens::skip_blanks(OpenFile& file) const {
  std::string_view& rest = file.rest;
  while (!rest.empty()) {
    size_t length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("/*")) {
      length = rest.find("*/", 2);
      if (length == std::string_view::npos) {
        file.word_line = file.line;
        fail_here("a comment opens here and is never closed");
      }
      length += 2;
    } else if (!is_scenery_blank(rest[0])) {
      return;
    }
    file.line += std::ranges::count(rest.substr(0, length), '\n');
    rest.remove_prefix(length);
  }
}

bool SceneryTokens::read_word(OpenFile& file) {
  skip_blanks(file);
  std::string_view& rest = file.rest;
  if (rest.empty()) return false;
  file.word_line = file.line;
  word_.clear();
  is_quoted_ = false;
  while (!rest.empty() && !is_scenery_blank(rest[0]) && !starts_scenery_comment(rest)) {
    const char byte = rest[0];
    rest.remove_prefix(1);
    if (byte != '"') {
      // Calling lower_case on each word would make the whole reader a tenth slower.
      word_ += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
      continue;
    }
    // A lone quote, as for inches in a description, must not swallow the ground after it.
    const size_t end = rest.find_first_of("\"\n");
    if (end == std::string_view::npos || rest[end] != '"') continue;
    word_ += rest.substr(0, end);
    rest.remove_prefix(end + 1);
    is_quoted_ = true;
  }
  put_parameters(file);
  return true;
}

void SceneryTokens::put_parameters(const OpenFile& file) {
  parameter_used_.clear();
  for (size_t at = 0; (at = word_.find("(p", at)) != std::string::npos;) {
    const size_t end = word_.find_first_not_of("0123456789", at + 2);
    const bool is_closed = end != std::string::npos && word_[end] == ')';
    const int64_t number =
        is_closed ? integer_in(word_.substr(at + 2, end - at - 2)).value_or(0) : 0;
    if (number == 0) {
      ++at;
      continue;
    }
    const std::string value =
        number <= std::ssize(file.parameters) ? file.parameters[number - 1] : "none";
    parameter_used_ = word_.substr(at, end + 1 - at);
    word_.replace(at, end + 1 - at, value);
    at += value.size();
    if (word_.size() > longest_scenery_word) fail_here("its parameters make a word far too long");
  }
}

MeshInput& SceneryTokens::open(const std::string& name) {
  std::unique_ptr<MeshInput>& input = inputs_[name];
  if (input) {
    repeated_bytes_ += input->bytes().size();
    return *input;
  }
  // Paths start at the scenery folder. A module that is read alone may lie below that.
  std::optional<std::string> path = find_side_file(folder_, name);
  std::string folder = folder_;
  const bool is_module = !lower_case(stack_.front().input->path()).ends_with(".scn");
  for (int up = 0; up < 3 && is_module && !path; ++up) path = find_side_file(folder += "/..", name);
  const OpenFile& outer = stack_.back();
  if (!path) {
    checked_text(name, fmt::format("{}:{}", outer.input->path(), outer.word_line));
    fail_here(fmt::format("the included file {} is not in {}", quoted_excerpt(name), folder_));
  }
  input = std::make_unique<MeshInput>(*path, outer.input->encoding());
  return *input;
}

void SceneryTokens::include() {
  OpenFile& file = stack_.back();
  const int64_t line = file.word_line;
  std::vector<std::string> words;
  bool is_closed = false;
  while (!is_closed && read_word(file)) {
    is_closed = word_ == "end" && !is_quoted_;
    if (!is_closed) words.push_back(word_);
  }
  file.word_line = line;
  parameter_used_.clear();
  if (!is_closed || words.empty())
    fail_here("expected a file, its parameters and \"end\" after \"include\"");

  MeshInput& input = open(words.front());
  words.erase(words.begin());
  const auto is_same = [&](const OpenFile& outer) {
    return outer.input->path() == input.path() && outer.parameters == words;
  };
  if (std::ranges::any_of(stack_, is_same) || stack_.size() > max_mesh_nesting) {
    fail_here(
        fmt::format("{} includes itself, in a cycle without end", file_name_of(input.path())));
  }
  if (++includes_ > most_scenery_includes || repeated_bytes_ > most_repeated_scenery_bytes) {
    fail_here(fmt::format("the scenery has more than {} includes, or repeats more than {} of text",
                          most_scenery_includes, size_in_words(most_repeated_scenery_bytes)));
  }
  stack_.push_back({&input, input.text(), std::move(words)});
}

bool SceneryTokens::next() {
  while (true) {
    if (!read_word(stack_.back())) {
      if (stack_.size() == 1) return false;
      stack_.pop_back();
    } else if (word_ == "include" && !is_quoted_) {
      include();
    } else {
      return true;
    }
  }
}

const std::string& SceneryTokens::expect(std::string_view what) {
  if (!next()) fail_here(fmt::format("the scenery ends before {}. It is cut short.", what));
  return word_;
}

double SceneryTokens::as_number(std::string_view what) const {
  const std::optional<double> value = real_in(word_);
  if (!value)
    fail_here(fmt::format("expected a number for {}, found {}", what, quoted_excerpt(word_)));
  return *value;
}

double SceneryTokens::number(std::string_view what) {
  expect(what);
  return as_number(what);
}

SceneryNode SceneryTokens::place() const {
  const auto name_of = [this](const OpenFile& file) {
    const std::string& path = file.input->path();
    return path.starts_with(folder_ + "/") ? path.substr(folder_.size() + 1) : path;
  };
  SceneryNode node{name_of(stack_.back()), stack_.back().word_line};
  if (stack_.size() > 1) {
    const OpenFile& outer = stack_[stack_.size() - 2];
    node.included_from = fmt::format("{}:{}", name_of(outer), outer.word_line);
  }
  return node;
}

void SceneryTokens::fail_here(std::string_view message) const {
  constexpr size_t most_shown = 6;
  std::string text =
      fmt::format("{}:{}: {}", stack_.back().input->path(), stack_.back().word_line, message);
  for (size_t i = stack_.size() - 1; i > 0 && stack_.size() - i <= most_shown; --i) {
    text += fmt::format("\n  included from {}:{} with {} parameters", stack_[i - 1].input->path(),
                        stack_[i - 1].word_line, stack_[i].parameters.size());
    if (i + 1 == stack_.size() && !parameter_used_.empty())
      text += "; this line uses " + parameter_used_;
  }
  throw Error(text);
}

}  // namespace talus
