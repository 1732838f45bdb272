#pragma once

#include <functional>

namespace talus {

/// How many cores this process may run on.
[[nodiscard]] int usable_cores();

/// Calls `work` `count` times, on up to as many threads, of which this is one, and waits for all.
/// `work` must not throw.
void run_on_threads(int count, const std::function<void()>& work);

}  // namespace talus
