#pragma once

#include <string>

#include "talus/core/error.h"

namespace talus {

/// Runs `action`. If it throws an Error, the message is prefixed with `origin`, the place in the
/// user's file that asked for the action.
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
