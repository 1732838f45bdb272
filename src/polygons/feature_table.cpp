#include "polygons/feature_table.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"

namespace talus {
namespace {

constexpr size_t most_counted_values = 1000;
constexpr size_t most_listed_values = 32;
constexpr size_t longest_class = 100;

template <class T>
void append_packed(Bytes& bytes, const T& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof value);
}

AttributeValue unpack_attribute(ByteReader& in) {
  switch (in.get<uint8_t>("type")) {
    case 1:
      return in.get<bool>("value");
    case 2:
      return in.get<int64_t>("value");
    case 3:
      return in.get<double>("value");
    default:
      return std::string(text_of(in.view(in.get<uint32_t>("length"), "text")));
  }
}

}  // namespace

FeatureTable::FeatureTable(const std::optional<std::vector<std::string>>& wanted)
    : wanted_(wanted) {
  if (!wanted_) return;
  for (std::string& name : *wanted_) name = lower_case(name);
}

std::optional<uint32_t> FeatureTable::column_of(const std::string& name) {
  const auto [place, is_new] = numbers_.try_emplace(name);
  if (is_new && (!wanted_ || std::ranges::count(*wanted_, lower_case(name)) > 0)) {
    place->second = static_cast<uint32_t>(columns_.size());
    columns_.push_back({name});
  }
  return place->second;
}

void FeatureTable::declare(const std::string& name) {
  if (const auto number = column_of(name)) columns_[*number].declared = true;
}

uint32_t FeatureTable::add(const Feature& feature) {
  for (const Attribute& attribute : feature.attributes) {
    const std::optional<uint32_t> number = column_of(attribute.name);
    if (number && attribute.value.index() != 0) pack(*number, attribute.value);
  }
  starts_.push_back(packed_.size());
  ids_.push_back(feature.id);
  return size() - 1;
}

void FeatureTable::pack(uint32_t number, const AttributeValue& value) {
  append_packed(packed_, number);
  append_packed(packed_, static_cast<uint8_t>(value.index()));
  const auto* text = std::get_if<std::string>(&value);
  const auto* flag = std::get_if<bool>(&value);
  if (text != nullptr) {
    append_packed(packed_, static_cast<uint32_t>(text->size()));
    packed_.insert(packed_.end(), text->begin(), text->end());
  } else if (flag != nullptr) {
    append_packed(packed_, *flag);
  } else if (const auto* whole = std::get_if<int64_t>(&value)) {
    append_packed(packed_, *whole);
  } else {
    append_packed(packed_, std::get<double>(value));
  }

  Column& column = columns_[number];
  ++column.count;
  if (text != nullptr || flag != nullptr) {
    if (column.values.size() < most_counted_values) ++column.values[attribute_text(value)];
  } else if (const double amount = attribute_number(value).value_or(0); std::isfinite(amount)) {
    column.least = std::min(column.least, amount);
    column.most = std::max(column.most, amount);
  }
}

ByteView FeatureTable::packed(uint32_t feature) const {
  return std::span(packed_).subspan(starts_[feature], starts_[feature + 1] - starts_[feature]);
}

std::string FeatureTable::names() const {
  std::string text;
  for (const Column& column : columns_)
    text += json_quoted(column.name) + (column.declared ? "!" : "");
  return text;
}

std::vector<PropertyColumn> FeatureTable::columns_of(std::span<const uint32_t> features) const {
  std::vector<PropertyColumn> columns(columns_.size());
  for (size_t row = 0; row < features.size(); ++row) {
    for (ByteReader in(packed(features[row])); in.remaining() > 0;) {
      std::vector<AttributeValue>& values = columns[in.get<uint32_t>("column")].values;
      values.resize(features.size());
      values[row] = unpack_attribute(in);
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].name = columns_[i].name;
    if (columns_[i].declared) columns[i].values.resize(features.size());
  }
  std::erase_if(columns, [](const PropertyColumn& column) { return column.values.empty(); });
  return columns;
}

OrderedJson FeatureTable::describe() const {
  OrderedJson list = OrderedJson::array();
  for (const Column& column : columns_) {
    if (column.count == 0) continue;
    OrderedJson& json = list.emplace_back();
    json["name"] = column.name;
    json["count"] = column.count;
    if (column.values.empty() && column.least <= column.most) {
      json["minimum"] = column.least;
      json["maximum"] = column.most;
      continue;
    }
    std::vector<std::pair<std::string, int64_t>> common(column.values.begin(), column.values.end());
    std::ranges::stable_sort(common, {}, [](const auto& entry) { return -entry.second; });
    // Long texts are unlikely to be class names.
    std::erase_if(common, [](const auto& entry) { return entry.first.size() > longest_class; });
    common.resize(std::min(common.size(), most_listed_values));
    json["distinct"] = column.values.size();
    json["common"] = OrderedJson::array();
    for (const auto& entry : common) json["common"].push_back(entry.first);
  }
  return list;
}

}  // namespace talus
