#pragma once

#include "core/option_wording.h"
#include "core/with_origin.h"
#include "vectors/figures/feature_choice.h"

namespace talus {

/// A FlagWording for data that rules or a recipe name, where keys beside `source` stand for flags.
inline std::optional<FlagWords> as_selection_key(const NamedFlag& flag) {
  if (flag.name == "source-crs") return FlagWords{R"("crs" beside its "source")"};
  if (flag.name != "encoding" && flag.name != "layer" && flag.name != "where") return std::nullopt;
  return FlagWords{'"' + std::string(flag.name) + R"(" beside its "source")"};
}

/// Runs `action`. An Error then says where the data is named, and speaks of keys.
template <class Action>
decltype(auto) with_data_origin(const DataSource& data, Action action) {
  return with_wording(as_selection_key, [&] { return with_origin(data.origin, action); });
}

}  // namespace talus
