#include "sources/raster/raster_fingerprint.h"

#include "inputs/files/dataset_recording.h"
#include "inputs/files/fingerprints.h"

namespace talus {

RasterFingerprint::RasterFingerprint(Inputs opened, const std::vector<RasterPart>& parts) {
  pieces_.emplace_back().take = [opened = std::move(opened)] { return fingerprint_of(opened); };
  for (const RasterPart& part : parts) {
    Piece& piece = pieces_.emplace_back();
    piece.window = part.window;
    piece.take = [path = part.path] {
      return fingerprint_of_opening([&path] { record_raster(path); });
    };
  }
}

RasterFingerprint::RasterFingerprint(std::function<std::string()> take) {
  pieces_.emplace_back().take = std::move(take);
}

std::string RasterFingerprint::of(const Window& window) const {
  std::string text;
  for (const Piece& piece : pieces_) {
    if (piece.window && piece.window->intersection(window).empty()) continue;
    std::call_once(piece.once, [&piece] { piece.text = piece.take(); });
    text += piece.text;
  }
  return text;
}

}  // namespace talus
