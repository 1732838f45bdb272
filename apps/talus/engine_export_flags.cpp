#include "export_flags.h"

namespace talus::cli {

void add_engine_export_flags(Command& /*command*/, EngineExportOptions& /*options*/) {}

}  // namespace talus::cli
