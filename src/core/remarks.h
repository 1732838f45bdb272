#pragma once

#include "talus/core/summary.h"

namespace talus {

/// Takes over the notes and warnings of a job that ran inside another, but not its facts.
inline void pass_on_remarks(const Summary& from, Summary& to) {
  for (const std::string& note : from.notes()) to.note(note);
  for (const std::string& warning : from.warnings()) to.warn(warning);
}

}  // namespace talus
