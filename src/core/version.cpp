#include "talus/core/version.h"

namespace talus {

const char* version() { return TALUS_VERSION; }

}  // namespace talus
