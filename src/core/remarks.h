#pragma once

#include "talus/core/summary.h"

namespace talus {

/// Copies the notes and warnings of a nested job into the outer job's summary. Facts are not
/// copied.
inline void pass_on_remarks(const Summary& from, Summary& to) {
  for (const std::string& note : from.notes()) to.note(note);
  for (const std::string& warning : from.warnings()) to.warn(warning);
}

}  // namespace talus
