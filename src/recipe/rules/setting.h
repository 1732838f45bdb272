#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/vec2.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// TOML files as trees whose every value knows where it was written.
namespace talus::recipes {

/// The numbers that a setting may be, both ends included.
struct Limits {
  double least = -1e9;
  double most = 1e9;
};

/// A TOML value. Asking for another type than its own throws an Error that gives file and line.
struct Setting {
  enum class Type : uint8_t { flag, number, text, list, table, date };

  Type type = Type::table;
  /// As "FILE:LINE".
  std::string origin;
  /// What paths in it are relative to.
  std::filesystem::path folder;
  /// Its key, or that of the list that it is in.
  std::string key;
  double value = 0;
  std::string words;
  /// A list's items, or a table's entries in the order of their keys.
  std::vector<Setting> items;

  [[noreturn]] void refuse(std::string_view reason) const;
  /// Refuses `name`, and suggests the nearest of the valid ones.
  [[noreturn]] void refuse_name(std::string_view what, std::string_view name,
                                std::span<const std::string> valid) const;

  /// Whether it comes from talus's own rules, and not from a user's file.
  [[nodiscard]] bool is_built_in() const { return folder.empty(); }

  [[nodiscard]] bool flag() const;
  /// NaN and the infinities too.
  [[nodiscard]] double any_number() const;
  [[nodiscard]] double number(Limits limits = {}) const;
  [[nodiscard]] int integer(Limits limits = {}) const;
  [[nodiscard]] const std::string& text() const;
  /// A list's items; any other value is a list of one.
  [[nodiscard]] std::span<const Setting> list() const;
  [[nodiscard]] std::span<const Setting> entries() const;
  /// Refuses anything but a list of `count` items, which are to be numbers.
  void expect_list(size_t count) const;
  [[nodiscard]] std::vector<double> numbers(size_t count, Limits limits = {}) const;
  /// The text's position among the valid names.
  [[nodiscard]] size_t choice(std::string_view what, const std::vector<std::string>& valid) const;
  /// Relative to the file that it is written in.
  [[nodiscard]] std::filesystem::path path() const;

  /// Null when the table has no such key.
  [[nodiscard]] const Setting* find(std::string_view name) const;
  /// Changes when the value does, but not with its layout, comments or place.
  [[nodiscard]] uint64_t fingerprint(uint64_t seed = 0) const;
};

/// `name` and `folder` are for origins and paths. Throws an Error that gives the line.
[[nodiscard]] Setting parse_settings(std::string_view toml, const std::string& name,
                                     const std::filesystem::path& folder);
[[nodiscard]] Setting read_settings(const std::filesystem::path& file);

/// Reads a table's keys into variables. A variable keeps its value if its key is absent. Every key
/// that is asked for counts as valid, and `finish` refuses the rest.
class TableReader {
 public:
  explicit TableReader(const Setting& table);

  /// Null when it is absent.
  const Setting* take(std::string_view key);
  /// The items of a list, or none.
  [[nodiscard]] std::span<const Setting> each(std::string_view key);

  void read(std::string_view key, bool& value);
  void read(std::string_view key, std::string& value);
  void read(std::string_view key, std::vector<std::string>& value);
  void read(std::string_view key, std::filesystem::path& value);
  void read(std::string_view key, double& value, Limits limits = {});
  void read(std::string_view key, int& value, Limits limits = {});
  /// A number, or the least and the most.
  void read(std::string_view key, glm::dvec2& value, Limits limits = {});
  template <class T>
  void read(std::string_view key, std::optional<T>& value, Limits limits = {}) {
    if (take(key) != nullptr) read(key, value.emplace(), limits);
  }
  /// `names` are in the order of the enum's values.
  template <class Enum, class Target>
  void choose(std::string_view key, const std::vector<std::string>& names, Target& value) {
    if (const Setting* setting = take(key)) value = static_cast<Enum>(setting->choice(key, names));
  }

  /// Refuses any key that was not asked for, and then the lack of a required one.
  void finish(std::initializer_list<std::string_view> required = {}) const;

  [[nodiscard]] const Setting& table() const { return table_; }

 private:
  const Setting& table_;
  std::vector<std::string> valid_;
};

}  // namespace talus::recipes
