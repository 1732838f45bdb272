#pragma once

#include <span>

#include "sources/survey/survey_file.h"

namespace talus {

/// Takes away the heights that only stand for none: markers such as -9999, and the zero of flat
/// linework. Either may be real, so each is judged by the other heights of all the files.
void clear_missing_heights(std::span<SurveyFile> files);

}  // namespace talus
