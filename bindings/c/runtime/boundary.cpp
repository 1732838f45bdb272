#include "boundary.h"

#include <array>
#include <cstdio>

#include "talus/core/error.h"
#include "talus/core/version.h"

namespace talus::c {
namespace {

// Not a string, so that keeping "out of memory" needs none.
thread_local std::array<char, 4096> message{};

talus_status with_message(talus_status status, const char* text) {
  std::snprintf(message.data(), message.size(), "%s", text);
  return status;
}

}  // namespace

talus_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const Misuse& error) {
    return with_message(error.status, error.what());
  } catch (const Cancelled& error) {
    return with_message(TALUS_CANCELLED, error.what());
  } catch (const std::bad_alloc&) {
    return with_message(TALUS_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return with_message(TALUS_FAILED, error.what());
  } catch (...) {
    return with_message(TALUS_FAILED, "an unknown error");
  }
}

}  // namespace talus::c

const char* talus_version() { return talus::version(); }

const char* talus_message() { return talus::c::message.data(); }
