#include "lists.h"

using namespace talus;
using namespace talus::c;

std::vector<talus_attribute> c::attributes_of(std::vector<Attribute> attributes,
                                              ListMemory& memory) {
  static_assert(std::is_same_v<AttributeValue,
                               std::variant<std::monostate, bool, int64_t, double, std::string>>,
                "talus_value_type lists these in order");
  std::vector<talus_attribute> result;
  for (const auto& [name, value] : memory.keep(std::move(attributes))) {
    int64_t integer = 0;
    if (const auto* whole = std::get_if<int64_t>(&value)) integer = *whole;
    if (const auto* flag = std::get_if<bool>(&value)) integer = *flag ? 1 : 0;
    result.push_back({name.c_str(), memory.text(attribute_text(value)),
                      attribute_number(value).value_or(no_answer), integer,
                      static_cast<int32_t>(value.index())});
  }
  return result;
}

talus_status talus_list_free(talus_list* list) {
  return guarded([&] {
    if (required(list, "list").id != 0) handles<ListMemory>().remove(list->id);
    *list = {};
  });
}
