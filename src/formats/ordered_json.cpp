#include "formats/ordered_json.h"

#include <nlohmann/json.hpp>

namespace talus {

std::string compact_text(const OrderedJson& value) {
  return value.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

}  // namespace talus
