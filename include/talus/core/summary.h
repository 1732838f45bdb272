#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace talus {

/// What a job reports: named facts in order, and every repair, fill and assumption.
///
/// Keys are snake_case and end in their unit where they have one: `_m`, `_bytes`, `_s`, `_deg`.
/// Passwords and tokens in any text are hidden as it is added.
class Summary {
 public:
  using Table = std::vector<Summary>;
  using Value = std::variant<bool, int64_t, double, std::string, std::vector<double>,
                             std::vector<std::string>, Table>;
  struct Fact {
    std::string key;
    Value value;
  };

  /// Adds the fact, or replaces its value.
  void set(std::string_view key, Value value);
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  void set(std::string_view key, T value) {
    set(key, Value(static_cast<int64_t>(value)));
  }
  /// Raises a counter. Adding zero to a counter that is absent leaves it absent.
  void count(std::string_view key, int64_t amount = 1);
  /// Records an assumption or a hint, once however often it is given.
  void note(std::string text);
  /// Records something that the user probably wants to mend, once however often it is given.
  void warn(std::string text);
  /// Records the outcome of a check, which is also printed as the fact "passed".
  void set_passed(bool passed);

  /// Takes over the other's facts, notes and warnings. Whole numbers under one key are added.
  void merge(const Summary& other);

  /// False only if the job was a check, and found a fault.
  [[nodiscard]] bool passed() const { return passed_; }
  /// Null when there is no such fact.
  [[nodiscard]] const Value* find(std::string_view key) const;
  /// A numeric fact, or zero when there is none.
  [[nodiscard]] double number(std::string_view key) const;

  [[nodiscard]] const std::vector<Fact>& facts() const { return facts_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// One JSON object of the facts, with the arrays "notes" and "warnings".
  [[nodiscard]] std::string to_json() const;
  /// The facts, laid out for a terminal.
  [[nodiscard]] std::string to_text() const;

 private:
  std::vector<Fact> facts_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  bool passed_ = true;
};

}  // namespace talus
