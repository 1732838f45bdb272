#pragma once

#include <functional>
#include <string>
#include <vector>

#include "export/engines/block_reader.h"
#include "export/engines/conventions.h"
#include "export/engines/row_files.h"

/// The images of an export, all written in one pass over the ground.
namespace talus {

/// Makes the image's row `y` from a block that holds that row and the next one north, and the
/// column east of the image too.
using RowMaker =
    std::function<void(const SampleBlock&, const SampleRect& image, int y, uint8_t* row)>;

struct ExportImage {
  /// Within the export's folder.
  std::string file;
  RowFormat format;
  /// The sample under each pixel.
  SampleRect rect;
  RowMaker make_row;
};

[[nodiscard]] RowMaker height_codes(const HeightCoding& coding);
[[nodiscard]] RowMaker heights_in_metres();
[[nodiscard]] RowMaker layer_weights(size_t layer);
/// Layers 4 x `texture` and the next three, as red, green, blue and alpha.
[[nodiscard]] RowMaker four_layer_weights(size_t texture);
/// The same for an image with one pixel fewer each way than its tile, whose outer pixels lie on the
/// tile's edges.
[[nodiscard]] RowMaker four_layer_texels(size_t texture);
/// 255 for holes and padding.
[[nodiscard]] RowMaker gap_samples();
/// White pixels, which are transparent for holes and padding.
[[nodiscard]] RowMaker transparent_gaps();
/// 255 for each quad with a hole or padding at a corner.
[[nodiscard]] RowMaker gap_quads();
/// The two heaviest layers, their blend, and holes.
[[nodiscard]] RowMaker terrain3d_controls();

/// Writes `images`, and "overview.png", into `folder`. Memory follows the terrain's width.
void write_images(const std::vector<ExportImage>& images, const BlockReader& ground,
                  const Splatmaps* splat, const std::filesystem::path& folder,
                  const RunOptions& run);

}  // namespace talus
