#pragma once

namespace talus {

struct EngineExportOptions {};

}  // namespace talus
