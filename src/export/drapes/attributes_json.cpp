#include <nlohmann/json.hpp>
#include <variant>

#include "export/drapes/drape_files.h"

namespace talus {

OrderedJson attributes_json(const DrapedFeature& feature,
                            const std::function<bool(const Attribute&)>& wanted) {
  OrderedJson object = OrderedJson::object();
  for (const Attribute& attribute : feature.attributes) {
    if (wanted && !wanted(attribute)) continue;
    OrderedJson& member = object[attribute.name];
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) member = value;
        },
        attribute.value);
  }
  return object;
}

}  // namespace talus
