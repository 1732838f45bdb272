#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>

#include "export/engines/images.h"
#include "support/fixtures.h"

namespace talus {
namespace {

/// The bits of a one-row image's red channel, after a trip through an EXR file.
std::vector<uint32_t> through_exr(std::vector<uint32_t> bits) {
  const testing::TempFolder folder;
  const auto file = open_row_file(folder / "a.exr", RowFormat::exr_red, {bits.size(), 1});
  file->add_row({reinterpret_cast<const uint8_t*>(bits.data()), 4 * bits.size()});
  file->flush();
  std::ranges::fill(bits, 1);
  Imf::FrameBuffer buffer;
  buffer.insert("R", Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(bits.data()), 4, 0));
  Imf::InputFile input((folder / "a.exr").c_str());
  input.setFrameBuffer(buffer);
  input.readPixels(0);
  return bits;
}

TEST(Terrain3dControlMap, KeepsBitsThatAreNoOrdinaryFloat) {
  const std::vector bits{terrain3d_control(15, 30, 1, false), terrain3d_control(0, 1, 0, false)};
  EXPECT_EQ(through_exr(bits), bits);
}

TEST(Terrain3dControlMap, BlendsTheTwoHeaviestLayers) {
  SampleBlock block{.rect = {{0, 0}, {3, 1}}, .gaps = {3, 1}};
  block.weights.assign(6, block.gaps);
  block.weights[3](0, 0) = 100;
  block.weights[5](0, 0) = 100;
  block.weights[1](0, 0) = 55;
  block.weights[4](1, 0) = 255;
  block.gaps(1, 0) = 1;
  block.weights[0](2, 0) = 51;
  block.weights[2](2, 0) = 204;
  std::vector<uint32_t> bits(3);
  terrain3d_controls()(block, block.rect, 0, reinterpret_cast<uint8_t*>(bits.data()));
  EXPECT_THAT(bits, ::testing::ElementsAre(0x19600000, terrain3d_control(4, 4, 0, true),
                                           terrain3d_control(2, 0, 51, false)));
}

}  // namespace
}  // namespace talus
