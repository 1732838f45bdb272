#include "inputs/files/unreadable.h"

#include "core/fail.h"

namespace talus {

void fail_unreadable(const std::string& /*path*/, const std::string& name,
                     const std::string& wanted, const std::string& cause) {
  fail("{}: cannot be read as {}: {}. If it is that, it is damaged or cut short.", name, wanted,
       cause);
}

}  // namespace talus
