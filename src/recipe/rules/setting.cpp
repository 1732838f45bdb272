#include "recipe/rules/setting.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/fail.h"
#include "core/hash.h"
#include "core/nearest_name.h"

namespace talus::recipes {
namespace {

std::string describe_setting(const Setting& setting) {
  switch (setting.type) {
    case Setting::Type::flag:
      return setting.value != 0 ? "true" : "false";
    case Setting::Type::number:
      return fmt::format("the number {}", setting.value);
    case Setting::Type::text:
      return fmt::format(R"(the text "{}")", setting.words);
    case Setting::Type::list:
      return fmt::format("a list of {}", setting.items.size());
    case Setting::Type::table:
      return "a table";
    default:
      return "a date";
  }
}

void expect_type(const Setting& setting, Setting::Type type, std::string_view wanted) {
  if (setting.type == type) return;
  setting.refuse(
      fmt::format("{} must be {}, not {}", setting.key, wanted, describe_setting(setting)));
}

}  // namespace

void Setting::refuse(std::string_view reason) const {
  fail("{}: {}{}", origin, reason, reason.ends_with('?') || reason.ends_with('.') ? "" : ".");
}

void Setting::refuse_name(std::string_view what, std::string_view name,
                          std::span<const std::string> valid) const {
  if (valid.empty()) refuse(fmt::format(R"(unknown {} "{}": none is defined)", what, name));
  std::string all;
  for (const std::string& one : valid) all += (all.empty() ? "" : ", ") + one;
  refuse(fmt::format(R"(unknown {} "{}". Did you mean "{}"? Valid here: {})", what, name,
                     nearest_name(name, valid), all));
}

bool Setting::flag() const {
  expect_type(*this, Type::flag, "true or false");
  return value != 0;
}

double Setting::any_number() const {
  expect_type(*this, Type::number, "a number");
  return value;
}

double Setting::number(Limits limits) const {
  if (!(any_number() >= limits.least && value <= limits.most)) {
    refuse(fmt::format("{} must be from {:g} to {:g}, not {:g}", key, limits.least, limits.most,
                       value));
  }
  return value;
}

int Setting::integer(Limits limits) const {
  if (number(limits) != std::floor(value))
    refuse(fmt::format("{} must be a whole number, not {}", key, value));
  return static_cast<int>(value);
}

const std::string& Setting::text() const {
  expect_type(*this, Type::text, "text in quotes");
  return words;
}

std::span<const Setting> Setting::list() const {
  return type == Type::list ? std::span<const Setting>(items) : std::span<const Setting>(this, 1);
}

std::span<const Setting> Setting::entries() const {
  expect_type(*this, Type::table, "a table of keys");
  return items;
}

void Setting::expect_list(size_t count) const {
  if (type != Type::list || items.size() != count) {
    refuse(fmt::format("{} must be a list of {} numbers, not {}", key, count,
                       describe_setting(*this)));
  }
}

std::vector<double> Setting::numbers(size_t count, Limits limits) const {
  expect_list(count);
  std::vector<double> result;
  result.reserve(count);
  for (const Setting& item : items) result.push_back(item.number(limits));
  return result;
}

size_t Setting::choice(std::string_view what, const std::vector<std::string>& valid) const {
  const auto found = std::ranges::find(valid, text());
  if (found == valid.end()) refuse_name(what, words, valid);
  return static_cast<size_t>(found - valid.begin());
}

std::filesystem::path Setting::path() const {
  std::string name = text();
  if (name.empty()) refuse(key + " is empty");
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; })) {
    refuse(key + " holds a control character: in double quotes, write / for each backslash");
  }
  // A recipe written on Windows runs anywhere.
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with("/vsi")) return name;
  return (folder / name).lexically_normal();
}

const Setting* Setting::find(std::string_view name) const {
  const std::span<const Setting> all = entries();
  const auto found = std::ranges::find(all, name, &Setting::key);
  return found == all.end() ? nullptr : &*found;
}

uint64_t Setting::fingerprint(uint64_t seed) const {
  seed = hash_number(items.size() << 8 | static_cast<uint8_t>(type), hash_text(key, seed));
  seed = hash_text(words, hash_number(std::bit_cast<uint64_t>(value), seed));
  for (const Setting& item : items) seed = item.fingerprint(seed);
  return seed;
}

TableReader::TableReader(const Setting& table) : table_(table) { (void)table.entries(); }

const Setting* TableReader::take(std::string_view key) {
  if (std::ranges::count(valid_, key) == 0) valid_.emplace_back(key);
  return table_.find(key);
}

std::span<const Setting> TableReader::each(std::string_view key) {
  const Setting* setting = take(key);
  return setting == nullptr ? std::span<const Setting>() : setting->list();
}

void TableReader::read(std::string_view key, bool& value) {
  if (const Setting* setting = take(key)) value = setting->flag();
}

void TableReader::read(std::string_view key, std::string& value) {
  if (const Setting* setting = take(key)) value = setting->text();
}

void TableReader::read(std::string_view key, std::vector<std::string>& value) {
  for (const Setting& item : each(key)) value.push_back(item.text());
}

void TableReader::read(std::string_view key, std::filesystem::path& value) {
  if (const Setting* setting = take(key)) value = setting->path();
}

void TableReader::read(std::string_view key, double& value, Limits limits) {
  if (const Setting* setting = take(key)) value = setting->number(limits);
}

void TableReader::read(std::string_view key, int& value, Limits limits) {
  if (const Setting* setting = take(key)) value = setting->integer(limits);
}

void TableReader::read(std::string_view key, glm::dvec2& value, Limits limits) {
  const Setting* setting = take(key);
  if (setting == nullptr) return;
  if (setting->type == Setting::Type::number) {
    value = glm::dvec2(setting->number(limits));
    return;
  }
  const std::vector<double> ends = setting->numbers(2, limits);
  if (ends[0] > ends[1]) setting->refuse(setting->key + " must give the smaller number first");
  value = {ends[0], ends[1]};
}

void TableReader::finish(std::initializer_list<std::string_view> required) const {
  for (const Setting& entry : table_.items) {
    if (std::ranges::count(valid_, entry.key) == 0) entry.refuse_name("key", entry.key, valid_);
  }
  for (const std::string_view key : required) {
    if (table_.find(key) == nullptr)
      table_.refuse(fmt::format(R"({} needs the key "{}")", table_.key, key));
  }
}

}  // namespace talus::recipes
