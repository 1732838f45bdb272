#include "core/option_table.h"

#include <algorithm>
#include <type_traits>

#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;
using TextPairs = std::vector<std::pair<std::string, std::string>>;
using NumbersByName = std::map<std::string, double>;

/// Binds `option` to a field, through conversions to and from the alternative `Value`.
template <class Value, class T, class To, class From>
void bind_field(Option& option, T& field, To to_value, From from_value) {
  option.get = [&field, to_value] { return OptionValue(Value(to_value(field))); };
  option.set = [&field, from_value](const OptionValue& value) {
    field = from_value(std::get<Value>(value));
  };
}

template <class T>
void bind_as_it_is(Option& option, T& field, OptionType type) {
  option.type = type;
  bind_field<T>(option, field, std::identity(), std::identity());
}

void describe_field(Option& option, bool& field) { bind_as_it_is(option, field, OptionType::flag); }

void describe_field(Option& option, std::string& field) {
  bind_as_it_is(option, field, OptionType::text);
}

void describe_field(Option& option, Texts& field) {
  bind_as_it_is(option, field, OptionType::list);
}

void describe_field(Option& option, TextPairs& field) {
  option.type = OptionType::pairs;
  const auto to_texts = [](const TextPairs& pairs) {
    Texts texts;
    for (const auto& [first, second] : pairs) texts.insert(texts.end(), {first, second});
    return texts;
  };
  bind_field<Texts>(option, field, to_texts, [](const Texts& texts) {
    TextPairs pairs;
    for (size_t i = 0; i + 1 < texts.size(); i += 2) pairs.emplace_back(texts[i], texts[i + 1]);
    return pairs;
  });
}

void describe_field(Option& option, NumbersByName& field) {
  bind_as_it_is(option, field, OptionType::numbers_by_name);
}

void describe_field(Option& option, std::filesystem::path& field) {
  option.traits.means = Meaning::path;
  bind_field<std::string>(
      option, field, [](const std::filesystem::path& path) { return path.string(); },
      std::identity());
}

template <class T>
  requires std::is_arithmetic_v<T>
void describe_field(Option& option, T& field) {
  option.type = std::is_same_v<T, uint64_t> ? OptionType::bytes : OptionType::numbers;
  option.whole = std::is_integral_v<T>;
  if (option.type == OptionType::bytes) option.traits.range = {0, 1e18};
  bind_field<Numbers>(
      option, field, [](T number) { return Numbers{static_cast<double>(number)}; },
      [](const Numbers& numbers) { return static_cast<T>(numbers.at(0)); });
}

template <glm::length_t Parts, class T>
void describe_field(Option& option, glm::vec<Parts, T>& field) {
  option.type = OptionType::numbers;
  option.parts = Parts;
  option.whole = std::is_integral_v<T>;
  option.separator = option.whole ? 'x' : ',';
  const auto to_numbers = [](const glm::vec<Parts, T>& vector) {
    Numbers numbers(Parts);
    for (glm::length_t i = 0; i < Parts; ++i) numbers[i] = vector[i];
    return numbers;
  };
  bind_field<Numbers>(option, field, to_numbers, [](const Numbers& numbers) {
    glm::vec<Parts, T> vector(0);
    for (glm::length_t i = 0; i < Parts; ++i) vector[i] = static_cast<T>(numbers.at(i));
    return vector;
  });
}

void describe_field(Option& option, Box2& field) {
  option.type = OptionType::numbers;
  option.parts = 4;
  bind_field<Numbers>(
      option, field,
      [](const Box2& box) { return Numbers{box.low.x, box.low.y, box.high.x, box.high.y}; },
      [](const Numbers& edges) {
        return Box2{{edges.at(0), edges.at(1)}, {edges.at(2), edges.at(3)}};
      });
}

constexpr char shard_separator = '/';

void describe_field(Option& option, Shard& field) {
  option.type = OptionType::numbers;
  option.parts = 2;
  option.whole = true;
  option.separator = shard_separator;
  bind_field<Numbers>(
      option, field,
      [](Shard shard) {
        return Numbers{static_cast<double>(shard.index), static_cast<double>(shard.count)};
      },
      [](const Numbers& numbers) {
        return Shard{static_cast<int>(numbers.at(0)), static_cast<int>(numbers.at(1))};
      });
}

template <class T>
void describe_field(Option& option, std::optional<T>& field) {
  const auto bound_to = [](T& value) {
    Option plain;
    describe_field(plain, value);
    return plain;
  };
  T example{};
  describe_field(option, example);
  // An empty list and no list can differ only if the whole list is given at once.
  if (option.type == OptionType::list) option.type = OptionType::names;
  option.get = [&field, bound_to] { return field ? bound_to(*field).get() : OptionValue(); };
  option.set = [&field, bound_to](const OptionValue& value) {
    bound_to(field.emplace()).set(value);
  };
}

template <class Items, class Format>
std::string joined_items(const Items& items, std::string_view separator, Format format) {
  std::string text;
  for (const auto& item : items) (text += text.empty() ? "" : separator) += format(item);
  return text;
}

/// Text that differs whenever the value does.
std::string exact_text(const Option& option, const OptionValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    return joined_items(*numbers, {&option.separator, 1},
                        [](double number) { return fmt::format("{}", number); });
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    const bool is_file = option.traits.means == Meaning::path;
    return is_file ? std::filesystem::path(*text).filename().string() : *text;
  }
  const auto in_quotes = [](const std::string& text) { return fmt::format("{:?}", text); };
  if (const auto* texts = std::get_if<Texts>(&value)) return joined_items(*texts, ",", in_quotes);
  if (const auto* named = std::get_if<NumbersByName>(&value)) {
    return joined_items(*named, ",", [&](const auto& item) {
      return fmt::format("{}={}", in_quotes(item.first), item.second);
    });
  }
  return "";
}

std::string fault_in_number(const Option& option, double number) {
  const std::optional<NumberRange>& range = option.traits.range;
  if (!range || (number >= range->least && number <= range->most)) return "";
  // An upper end this far out only keeps arithmetic safe, and would tell the user nothing.
  const bool is_open = range->most >= 1e8 && number < range->least;
  const std::string wanted = is_open ? fmt::format("at least {:g}", range->least)
                                     : fmt::format("from {:g} to {:g}", range->least, range->most);
  return fmt::format("must be {}{}, not {}{}{}", wanted, option.hint == "METRES" ? " m" : "",
                     number, range->why.empty() ? "" : ". ", range->why);
}

}  // namespace

std::string Option::identifier() const {
  std::string text = name;
  std::ranges::replace(text, '-', '_');
  return text;
}

std::string Option::recipe_key() const {
  return traits.recipe_key.empty() ? identifier() : std::string(traits.recipe_key);
}

bool Option::is_in_recipe_table(std::string_view table) const {
  return traits.in_recipes && (table == recipe_table || table == traits.also_in);
}

bool Option::is_for_target(std::string_view target) const {
  return traits.targets.empty() ||
         fmt::format(" {} ", traits.targets).find(fmt::format(" {} ", target)) != std::string::npos;
}

bool Option::names_file() const {
  if (traits.means != Meaning::path && traits.means != Meaning::geoid) return false;
  const std::string word = lower_case(text_of(get()));
  return !word.empty() && (traits.means == Meaning::path || (word != "egm96" && word != "none"));
}

std::string Option::text_of(const OptionValue& value) const { return exact_text(*this, value); }

std::string Option::help_with_default() const {
  const auto* numbers = std::get_if<Numbers>(&default_value);
  const bool is_zero = numbers != nullptr && *numbers == Numbers{0};
  std::string text = type == OptionType::flag ? "" : exact_text(*this, default_value);
  if (text.empty() || is_zero || traits.required || separator == shard_separator ||
      lower_case(help).find("default") != std::string::npos) {
    return help;
  }
  if (type == OptionType::bytes && numbers != nullptr)
    text = fmt::format("{}M", numbers->front() / (1 << 20));
  return fmt::format("{} (default: {})", help, text);
}

std::string Option::fault_in(const OptionValue& value) const {
  Numbers numbers;
  if (const auto* given = std::get_if<Numbers>(&value)) numbers = *given;
  if (const auto* named = std::get_if<NumbersByName>(&value)) {
    for (const auto& [key, number] : *named) {
      if (const std::string fault = fault_in_number(*this, number); !fault.empty())
        return fmt::format("for {:?} {}", key, fault);
    }
  }
  if (separator == shard_separator && !(numbers.at(0) >= 1 && numbers[0] <= numbers.at(1)))
    return fmt::format("must be I/N with I from 1 to N, not {}", exact_text(*this, value));
  for (const double number : numbers) {
    if (std::string fault = fault_in_number(*this, number); !fault.empty()) return fault;
  }
  if (traits.rising && numbers.size() == 2 && !(numbers[0] < numbers[1]))
    return fmt::format("must give the smaller number first, not {}", exact_text(*this, value));

  const auto* word = std::get_if<std::string>(&value);
  if (type != OptionType::choice || (word != nullptr && std::ranges::count(words, *word) > 0))
    return "";
  const std::vector others(words.begin(), words.end() - 1);
  return fmt::format("must be {} or {}", joined_items(others, ", ", std::identity()), words.back());
}

void OptionTable::section(std::string heading, std::string recipe_table) {
  heading_ = std::move(heading);
  recipe_table_ = std::move(recipe_table);
}

template <class T>
void OptionTable::add(std::string_view name, T& field, std::string_view hint, std::string_view help,
                      const OptionTraits& traits) {
  Option option{std::string(name), std::string(hint), std::string(help), traits};
  describe_field(option, field);
  add_option(std::move(option));
}

// The types that a field may have, beside choices.
#define TALUS_FIELD_TYPE(...)                                                      \
  template void OptionTable::add(std::string_view, __VA_ARGS__&, std::string_view, \
                                 std::string_view, const OptionTraits&)
TALUS_FIELD_TYPE(bool);
TALUS_FIELD_TYPE(int);
TALUS_FIELD_TYPE(double);
TALUS_FIELD_TYPE(uint64_t);
TALUS_FIELD_TYPE(glm::dvec2);
TALUS_FIELD_TYPE(glm::ivec2);
TALUS_FIELD_TYPE(Shard);
TALUS_FIELD_TYPE(std::string);
TALUS_FIELD_TYPE(std::filesystem::path);
TALUS_FIELD_TYPE(std::vector<std::string>);
TALUS_FIELD_TYPE(std::map<std::string, double>);
TALUS_FIELD_TYPE(TextPairs);
TALUS_FIELD_TYPE(std::optional<int>);
TALUS_FIELD_TYPE(std::optional<double>);
TALUS_FIELD_TYPE(std::optional<glm::dvec2>);
TALUS_FIELD_TYPE(std::optional<glm::dvec3>);
TALUS_FIELD_TYPE(std::optional<glm::ivec2>);
TALUS_FIELD_TYPE(std::optional<Box2>);
TALUS_FIELD_TYPE(std::optional<std::vector<std::string>>);
#undef TALUS_FIELD_TYPE

void OptionTable::add_option(Option option) {
  option.heading = heading_;
  option.recipe_table = recipe_table_;
  option.default_value = option.get();
  options_.push_back(std::move(option));
}

void OptionTable::add_choice(std::string_view name, std::vector<std::string> words,
                             const std::function<bool(size_t)>& is_chosen,
                             const std::function<void(size_t)>& choose, std::string_view help,
                             const OptionTraits& traits) {
  Option option{std::string(name), joined_items(words, "|", std::identity()), std::string(help),
                traits, OptionType::choice};
  option.get = [words, is_chosen]() -> OptionValue {
    for (size_t i = 0; i < words.size(); ++i) {
      if (is_chosen(i)) return words[i];
    }
    return {};
  };
  option.set = [words, choose](const OptionValue& value) {
    choose(std::ranges::find(words, std::get<std::string>(value)) - words.begin());
  };
  option.words = std::move(words);
  add_option(std::move(option));
}

void OptionTable::remove_if(const std::function<bool(const Option&)>& unwanted, size_t kept) {
  const auto first = options_.begin() + static_cast<ptrdiff_t>(kept);
  options_.erase(std::remove_if(first, options_.end(), unwanted), options_.end());
}

void OptionTable::check() const {
  for (const Option& option : options_) {
    // A default may lie outside the range, as zero does where it means "choose for me".
    if (option.is_default()) continue;
    if (const std::string fault = option.fault_in(option.get()); !fault.empty())
      fail("--{} {}.", option.name, fault);
  }
}

std::map<std::string, std::string> OptionTable::tile_choices() const {
  std::map<std::string, std::string> choices;
  for (const Option& option : options_) {
    if (option.traits.tiles == Tiles::depend && !option.is_default())
      choices[option.identifier()] = exact_text(option, option.get());
  }
  return choices;
}

}  // namespace talus
