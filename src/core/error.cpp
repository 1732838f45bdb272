#include "talus/core/error.h"

#include "core/credentials.h"

namespace talus {

Error::Error(const std::string& text) : std::runtime_error(without_credentials(text)) {}

}  // namespace talus
