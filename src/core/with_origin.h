#pragma once

#include <string>

#include "talus/core/error.h"

namespace talus {

/// Runs `action`, and starts any Error's message with the place in the rules that asked for it.
template <class Action>
decltype(auto) with_origin(const std::string& origin, Action action) {
  try {
    return action();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw Error(origin + ": " + error.what());
  }
}

}  // namespace talus
