#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "talus/core/box.h"
#include "talus/core/run_options.h"

/// Each options struct has one function, `add_fields`, that lists its fields in an OptionTable.
/// Flags, recipe keys, the bindings' arguments, range checks, fingerprints and the reference pages
/// are all derived from that list.
namespace talus {

/// How an option's value is written.
enum class OptionType : uint8_t {
  flag,
  /// One number, or several with a separator between them.
  numbers,
  /// A size in memory, as in "512M".
  bytes,
  text,
  /// One of some words.
  choice,
  /// Texts, given by repeating the option.
  list,
  /// Texts with commas between them, or "none".
  names,
  /// As in "primary=9,track=3".
  numbers_by_name,
  /// Two texts each time that the option is given. Its value lists them all in turn.
  pairs,
};

/// An option's value in a form common to all types. It is empty for an optional that is not set.
using OptionValue = std::variant<std::monostate, bool, std::vector<double>, std::string,
                                 std::vector<std::string>, std::map<std::string, double>>;

/// What a text means, where that decides how it is read.
enum class Meaning : uint8_t {
  words,
  /// A file on this machine. A recipe names it relative to itself.
  path,
  /// A file, a URL or a server.
  source,
  /// A CRS, or a file that holds one.
  crs,
  /// "egm96", "none" or a grid file.
  geoid,
};

/// Whether tiles must be made again when an option changes.
enum class Tiles : uint8_t {
  depend,
  /// They depend on what the job settles from it, which the job adds to the fingerprint itself. So
  /// asking for the spacing that would have been chosen anyway redoes nothing.
  through_plan,
  unaffected,
};

/// The numbers that an option takes, both ends included.
struct NumberRange {
  double least = -1e9;
  double most = 1e9;
  /// A sentence for those who ask for a number outside it.
  std::string_view why = {};
};
inline constexpr NumberRange length_range{1e-6, 1e8};
inline constexpr NumberRange distance_range{0, 1e8};
inline constexpr NumberRange error_range{
    0.001, 1e8, "A smaller error cannot be held, since tiles round their heights"};
inline constexpr NumberRange height_limits{-1e6, 1e6};

/// The columns of a table that most options leave at their defaults.
struct OptionTraits {
  /// Without one, NaN and infinities are taken too.
  std::optional<NumberRange> range = NumberRange();
  /// Set for a pair of numbers whose first must be below its second.
  bool rising = false;
  Meaning means = Meaning::words;
  Tiles tiles = Tiles::depend;
  bool required = false;
  /// A short flag, as in -o.
  char letter = 0;
  /// Cleared for an option that only a command line has, or that a recipe works out by itself.
  bool in_recipes = true;
  /// Its key in a recipe, if that is not its name with _ for -.
  std::string_view recipe_key = {};
  /// A second table of a recipe that may hold it, as in "repair".
  std::string_view also_in = {};
  /// If it counts only for some of export's targets: their names, with spaces between them.
  std::string_view targets = {};
};

/// One field of an options struct, bound to an instance of that struct.
struct Option {
  /// As in "max-error". A name in capitals is that of a positional argument.
  std::string name;
  /// What the help calls its value, as in "METRES".
  std::string hint;
  std::string help;
  OptionTraits traits;
  OptionType type = OptionType::text;
  /// For numbers: how many there are, what stands between them, and whether they are whole.
  size_t parts = 1;
  char separator = ',';
  bool whole = false;
  /// For a choice.
  std::vector<std::string> words;
  /// Its heading in the help, and the table of a recipe that holds it.
  std::string heading;
  std::string recipe_table;

  OptionValue default_value;
  std::function<OptionValue()> get;
  /// The value must suit the type, and whole numbers must fit an int.
  std::function<void(const OptionValue&)> set;

  [[nodiscard]] bool is_positional() const { return name.front() >= 'A' && name.front() <= 'Z'; }
  [[nodiscard]] bool is_default() const { return get() == default_value; }
  /// Its name in Python and in fingerprints, as in "max_error".
  [[nodiscard]] std::string identifier() const;
  [[nodiscard]] std::string recipe_key() const;
  [[nodiscard]] bool is_in_recipe_table(std::string_view table) const;
  [[nodiscard]] bool is_for_target(std::string_view target) const;
  /// Whether its present value is the name of a file on this machine.
  [[nodiscard]] bool names_file() const;
  /// Text that differs whenever the value does. A file is given by its name alone.
  [[nodiscard]] std::string text_of(const OptionValue& value) const;
  /// The help, and the default if the help does not give it.
  [[nodiscard]] std::string help_with_default() const;
  /// What is wrong with `value`, as in "must be from 1 to 5, not 7". Empty if nothing is.
  [[nodiscard]] std::string fault_in(const OptionValue& value) const;
};

class OptionTable {
 public:
  /// Sets the heading of the options that follow, and the table of a recipe that holds them.
  void section(std::string heading, std::string recipe_table = "");

  /// `T` is one of the types that option_table.cpp lists. `field` must outlive the table.
  template <class T>
  void add(std::string_view name, T& field, std::string_view hint, std::string_view help,
           const OptionTraits& traits = {});

  template <class T>
  using Choices = std::vector<std::pair<std::string, T>>;
  /// `field` is a `T` or an optional one.
  template <class T, class Field>
  void choice(std::string_view name, Field& field, const Choices<T>& choices, std::string_view help,
              const OptionTraits& traits = {}) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& choice : choices) words.push_back(choice.first);
    const auto is_chosen = [&field, choices](size_t i) { return field == choices[i].second; };
    const auto choose = [&field, choices](size_t i) { field = choices[i].second; };
    add_choice(name, std::move(words), is_chosen, choose, help, traits);
  }

  /// Takes out the options that `unwanted` accepts, but for the first `kept`.
  void remove_if(const std::function<bool(const Option&)>& unwanted, size_t kept = 0);

  [[nodiscard]] const std::vector<Option>& options() const { return options_; }

  /// Throws an Error that names the flag if a value is out of its range.
  void check() const;

  /// The options that tiles depend on and that are not at their defaults, as text by identifier.
  /// A file is given by its name alone, since what it holds is recorded when it is read.
  [[nodiscard]] std::map<std::string, std::string> tile_choices() const;

 private:
  void add_option(Option option);
  void add_choice(std::string_view name, std::vector<std::string> words,
                  const std::function<bool(size_t)>& is_chosen,
                  const std::function<void(size_t)>& choose, std::string_view help,
                  const OptionTraits& traits);

  std::vector<Option> options_;
  std::string heading_ = "Options";
  std::string recipe_table_;
};

/// The table of a struct, bound to `options`.
template <class Options>
[[nodiscard]] OptionTable table_of(Options& options) {
  // A table takes the values that it first sees for the defaults.
  Options given = std::exchange(options, Options());
  OptionTable table;
  add_fields(table, options);
  options = std::move(given);
  return table;
}

template <class Options>
void check_ranges(Options options) {
  table_of(options).check();
}

template <class Options>
[[nodiscard]] std::map<std::string, std::string> tile_choices(Options options) {
  return table_of(options).tile_choices();
}

/// `tile_choices` as one text, for a fingerprint.
template <class Options>
[[nodiscard]] std::string tile_choices_text(const Options& options) {
  std::string text;
  for (const auto& [name, value] : tile_choices(options)) text += name + "=" + value + ";";
  return text;
}

}  // namespace talus
