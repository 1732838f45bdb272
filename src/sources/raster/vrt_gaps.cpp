#include "sources/raster/vrt_gaps.h"

#include <cpl_minixml.h>
#include <gdal_alg.h>
#include <gdal_priv.h>
#include <vrtdataset.h>

#include <numeric>

#include "inputs/files/vrt_parts.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

/// Null unless the virtual raster is warped.
std::shared_ptr<void> warp_transformer(const std::string& path) {
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  CPLXMLNode* holder =
      tree ? CPLGetXMLNode(tree.get(), "=VRTDataset.GDALWarpOptions.Transformer") : nullptr;
  if (holder == nullptr) return nullptr;
  // What an approximation gives would depend on the window.
  if (CPLXMLNode* exact = CPLGetXMLNode(holder, "ApproxTransformer.BaseTransformer"))
    holder = exact;
  GDALTransformerFunc function = nullptr;
  void* transformer = nullptr;
  if (holder->psChild != nullptr)
    GDALDeserializeTransformer(holder->psChild, &function, &transformer);
  if (transformer == nullptr) return nullptr;
  return {transformer, GDALDestroyTransformer};
}

}  // namespace

VrtGaps::VrtGaps(const std::string& path) {
  const GdalSession quiet;
  covered_ = vrt_coverage(path);
  const std::shared_ptr<void> transformer = warp_transformer(path);
  if (!transformer) return;
  const std::vector<VrtPart> parts = vrt_parts(path);
  const GDALDatasetUniquePtr source(
      parts.empty() ? nullptr : GDALDataset::Open(parts[0].name.c_str(), GDAL_OF_RASTER));
  if (!source) return;
  transformer_ = transformer;
  // GDAL's approximation may put the rim a little farther in.
  covered_ = {Box2{{0, 0}, {source->GetRasterXSize(), source->GetRasterYSize()}}.grown(-0.25)};
}

void VrtGaps::keep_voids_of_parts(GDALDataset& dataset) {
  auto* mosaic = dynamic_cast<VRTDataset*>(&dataset);
  auto* band = dynamic_cast<VRTSourcedRasterBand*>(dataset.GetRasterBand(1));
  // A pixel function would take the value for a number to compute with.
  if (mosaic == nullptr || band == nullptr || dynamic_cast<VRTDerivedRasterBand*>(band) != nullptr)
    return;
  // Or GDAL would save the change to the user's file.
  mosaic->SetWritable(FALSE);
  band->SetNoDataValue(NAN);
}

Grid<uint8_t> VrtGaps::coverage(const Window& window) const {
  Grid<uint8_t> covered(window.width, window.height);
  if (!transformer_) {
    for (const Box2& box : covered_) {
      const glm::ivec2 low = glm::round(box.low);
      const glm::ivec2 size = glm::ivec2(glm::round(box.high)) - low;
      const Window part = window.intersection({low.x, low.y, size.x, size.y});
      for (int y = 0; !part.empty() && y < part.height; ++y)
        std::fill_n(&covered(part.x - window.x, part.y - window.y + y), part.width, 1);
    }
    return covered;
  }
  const GdalSession quiet;
  const std::scoped_lock lock(transformer_mutex_);
  for (int row = 0; row < window.height; ++row) {
    std::vector<double> x(window.width);
    std::vector<double> y(window.width, window.y + row + 0.5);
    std::vector<double> z(window.width);
    std::vector<int> has_image(window.width);
    std::iota(x.begin(), x.end(), window.x + 0.5);
    GDALUseTransformer(transformer_.get(), TRUE, window.width, x.data(), y.data(), z.data(),
                       has_image.data());
    for (int i = 0; i < window.width; ++i)
      covered(i, row) = has_image[i] != 0 && covered_[0].contains({x[i], y[i]}) ? 1 : 0;
  }
  return covered;
}

}  // namespace talus
