#include "talus/core/summary.h"

#include <algorithm>
#include <utility>
#include "core/credentials.h"

namespace talus {
namespace {

void add_once(std::vector<std::string>& texts, std::string text) {
  text = without_credentials(text);
  if (std::ranges::find(texts, text) == texts.end()) texts.push_back(std::move(text));
}

}  // namespace

void Summary::set(std::string_view key, Value value) {
  if (auto* text = std::get_if<std::string>(&value)) *text = without_credentials(*text);
  if (auto* texts = std::get_if<std::vector<std::string>>(&value)) {
    for (std::string& text : *texts) text = without_credentials(text);
  }
  const auto fact = std::ranges::find(facts_, key, &Fact::key);
  if (fact == facts_.end()) {
    facts_.push_back({std::string(key), std::move(value)});
  } else {
    fact->value = std::move(value);
  }
}

void Summary::count(std::string_view key, int64_t amount) {
  if (amount == 0) return;
  const auto* earlier = std::get_if<int64_t>(find(key));
  set(key, amount + (earlier != nullptr ? *earlier : 0));
}

void Summary::set_passed(bool passed) {
  passed_ = passed;
  set("passed", passed);
}

void Summary::note(std::string text) { add_once(notes_, std::move(text)); }

void Summary::warn(std::string text) { add_once(warnings_, std::move(text)); }

void Summary::merge(const Summary& other) {
  for (const Fact& fact : other.facts_) {
    const auto* amount = std::get_if<int64_t>(&fact.value);
    if (amount != nullptr && find(fact.key) != nullptr) {
      count(fact.key, *amount);
    } else {
      set(fact.key, fact.value);
    }
  }
  passed_ = passed_ && other.passed_;
  for (const std::string& text : other.notes_) note(text);
  for (const std::string& text : other.warnings_) warn(text);
}

const Summary::Value* Summary::find(std::string_view key) const {
  const auto fact = std::ranges::find(facts_, key, &Fact::key);
  return fact == facts_.end() ? nullptr : &fact->value;
}

double Summary::number(std::string_view key) const {
  const Value* value = find(key);
  if (const auto* whole = std::get_if<int64_t>(value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(value);
  return real != nullptr ? *real : 0;
}

}  // namespace talus
