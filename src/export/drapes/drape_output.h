#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "archive/staged_output.h"
#include "talus/core/summary.h"
#include "talus/formats/draped_feature.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// The file that draped features go to, in the format that its extension names. It is claimed
/// before the features are draped, so that a wrong name is refused at once.
class DrapeOutput {
 public:
  DrapeOutput(const std::filesystem::path& output, bool force);

  /// Writes the features, which lie `lift` metres over `ground`, and puts the file in place.
  void publish(std::span<const DrapedFeature> features, const Terrain& ground, double lift,
               Summary& summary);

 private:
  std::filesystem::path output_;
  std::string format_;
  StagedFile staged_;
};

}  // namespace talus
