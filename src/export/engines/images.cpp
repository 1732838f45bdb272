#include "export/engines/images.h"

#include <array>

#include "core/progress.h"
#include "export/engines/overview.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

/// `channels` are rows of `count` bytes, or null for zeros.
void interleave_channels(std::array<const uint8_t*, 4> channels, size_t count, uint8_t* row) {
  const Bytes zeros(count);
  std::ranges::replace(channels, nullptr, zeros.data());
  const auto [red, green, blue, alpha] = channels;
  for (size_t x = 0; x < count; ++x) {
    const uint32_t pixel = red[x] | (green[x] << 8) | (blue[x] << 16) | (uint32_t{alpha[x]} << 24);
    std::memcpy(row + 4 * x, &pixel, 4);
  }
}

/// How far texel `index` of `count` lies from its own sample towards the next, out of 256.
uint16_t texel_share(int index, int count) { return (256 * index + (count - 1) / 2) / (count - 1); }

}  // namespace

RowMaker height_codes(const HeightCoding& coding) {
  return [coding](const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) {
    const HeightCoding local = coding;
    const float* heights = block.from(block.heights, image.first.x, y);
    for (size_t x = 0, count = image.size.x; x < count; ++x) {
      const uint16_t code = local.code(heights[x]);
      std::memcpy(row + 2 * x, &code, 2);
    }
  };
}

RowMaker heights_in_metres() {
  return [](const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) {
    std::memcpy(row, block.from(block.heights, image.first.x, y), image.size.x * sizeof(float));
  };
}

RowMaker layer_weights(size_t layer) {
  return [layer](const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) {
    std::copy_n(block.from(block.weights[layer], image.first.x, y), image.size.x, row);
  };
}

RowMaker four_layer_weights(size_t texture) {
  return [texture](const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) {
    std::array<const uint8_t*, 4> channels{};
    for (size_t i = 0; i < 4 && 4 * texture + i < block.weights.size(); ++i) {
      channels[i] = block.from(block.weights[4 * texture + i], image.first.x, y);
    }
    interleave_channels(channels, image.size.x, row);
  };
}

RowMaker four_layer_texels(size_t texture) {
  return [texture, shares = std::vector<uint16_t>()](
             const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) mutable {
    const int count = image.size.x;
    for (auto x = static_cast<int>(shares.size()); x < count; ++x) {
      shares.push_back(texel_share(x, count));
    }
    WeightBlender northwards(std::vector(count + 1, texel_share(y - image.first.y, image.size.y)));
    WeightBlender eastwards(shares);
    Bytes between(count + 1);
    Grid<uint8_t> texels(count, 4);
    std::array<const uint8_t*, 4> channels{};
    // The earlier textures' layers are blended too, for the rounding errors that they carry.
    for (size_t layer = 0; layer < std::min(4 * texture + 4, block.weights.size()); ++layer) {
      const Grid<uint8_t>& weights = block.weights[layer];
      uint8_t* channel = &texels(0, static_cast<int>(layer % 4));
      northwards.blend_layer(block.from(weights, image.first.x, y),
                             block.from(weights, image.first.x, y + 1), between.data());
      eastwards.blend_layer(between.data(), between.data() + 1, channel);
      if (layer >= 4 * texture) channels[layer % 4] = channel;
    }
    interleave_channels(channels, count, row);
  };
}

RowMaker gap_samples() {
  return [](const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) {
    const uint8_t* gaps = block.from(block.gaps, image.first.x, y);
    std::transform(gaps, gaps + image.size.x, row, [](uint8_t gap) { return 255 * gap; });
  };
}

RowMaker transparent_gaps() {
  return [](const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) {
    const uint8_t* gaps = block.from(block.gaps, image.first.x, y);
    for (size_t x = 0, count = image.size.x; x < count; ++x) {
      const uint32_t pixel = gaps[x] != 0 ? 0x00ffffff : 0xffffffff;
      std::memcpy(row + 4 * x, &pixel, 4);
    }
  };
}

RowMaker gap_quads() {
  return [](const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) {
    const uint8_t* south = block.from(block.gaps, image.first.x, y);
    const uint8_t* north = block.from(block.gaps, image.first.x, y + 1);
    for (size_t x = 0, count = image.size.x; x < count; ++x) {
      row[x] = 255 * (south[x] | south[x + 1] | north[x] | north[x + 1]);
    }
  };
}

RowMaker terrain3d_controls() {
  return [](const SampleBlock& block, const SampleRect& image, int y, uint8_t* row) {
    const size_t count = image.size.x;
    // A weight above its layer's rank, so that one comparison settles both, and ties.
    std::vector<int16_t> heaviest(count, 15);
    std::vector<int16_t> second(count, 0);
    for (size_t layer = 0; layer < block.weights.size(); ++layer) {
      const uint8_t* weights = block.from(block.weights[layer], image.first.x, y);
      for (size_t x = 0; x < count; ++x) {
        const auto ranked = static_cast<int16_t>((weights[x] << 4) | (15 - layer));
        second[x] = std::max(second[x], std::min(heaviest[x], ranked));
        heaviest[x] = std::max(heaviest[x], ranked);
      }
    }
    const uint8_t* gaps = block.from(block.gaps, image.first.x, y);
    for (size_t x = 0; x < count; ++x) {
      const uint32_t base = 15 - (heaviest[x] & 15);
      const uint32_t share = second[x] >> 4;
      const uint32_t both = share + (heaviest[x] >> 4);
      const uint32_t control =
          share == 0 ? terrain3d_control(base, base, 0, gaps[x] != 0)
                     : terrain3d_control(base, 15 - (second[x] & 15),
                                         (255 * share + both / 2) / both, gaps[x] != 0);
      std::memcpy(row + 4 * x, &control, 4);
    }
  };
}

void write_images(const std::vector<ExportImage>& images, const BlockReader& ground,
                  const Splatmaps* splat, const std::filesystem::path& folder,
                  const RunOptions& run) {
  glm::ivec2 end = ground.grid().size;
  for (const ExportImage& image : images) end = glm::max(end, image.rect.end());
  // A band is a row of the archive's tiles, unless that would take much of the memory allowed.
  const uint64_t row_memory = (end.x + 1) * (5 + (splat != nullptr ? splat->layers().size() : 0));
  const uint64_t band_memory = run.memory > 0 ? run.memory / 3 : uint64_t{1} << 29;
  const auto band_rows = static_cast<int>(
      std::bit_floor(std::clamp<uint64_t>(band_memory / row_memory, 8, height_tile_quads)));

  Overview overview(ground.grid(), splat != nullptr ? splat->layers() : std::vector<Material>());
  std::vector<std::unique_ptr<RowFile>> files(images.size());
  Progress progress(run, "images", end.y);
  for (int south = (end.y - 1) / band_rows * band_rows; south >= 0; south -= band_rows) {
    const int rows = std::min(band_rows, end.y - south);
    const SampleBlock band = ground.read({{0, south}, {end.x + 1, rows + 1}}, splat, run);
    parallel_for(images.size() + 1, run, [&](size_t i) {
      if (i == images.size()) return overview.add_rows(band, rows);
      const ExportImage& image = images[i];
      const int first = std::max(south, image.rect.first.y);
      const int last = std::min(south + rows, image.rect.end().y) - 1;
      if (first > last) return;
      if (!files[i]) files[i] = open_row_file(folder / image.file, image.format, image.rect.size);
      Bytes row(static_cast<size_t>(image.rect.size.x) * pixel_bytes(image.format));
      for (int y = last; y >= first; --y) {
        image.make_row(band, image.rect, y, row.data());
        files[i]->add_row(row);
      }
      files[i]->flush();
      if (first == image.rect.first.y) files[i].reset();
    });
    progress.advance(rows);
  }
  overview.write(folder / "overview.png");
}

}  // namespace talus
