#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>

#include <algorithm>

#include "core/fail.h"
#include "sources/heightmap/heightmap_file.h"

namespace talus {
namespace {

/// Lets OpenEXR read from zip files and URLs.
class ExrSourceStream final : public Imf::IStream {
 public:
  explicit ExrSourceStream(const std::string& path)
      : Imf::IStream(path.c_str()), file_(path), reader_(file_) {}

  bool read(char* bytes, int count) override {
    reader_.read(offset_, {reinterpret_cast<uint8_t*>(bytes), static_cast<size_t>(count)});
    offset_ += count;
    return offset_ < file_.size();
  }
  uint64_t tellg() override { return offset_; }
  void seekg(uint64_t offset) override { offset_ = offset; }

 private:
  SourceBytes file_;
  SourceBytes::Reader reader_;
  uint64_t offset_ = 0;
};

/// Opens the file for `use`, and gives OpenEXR's exceptions the form of ours.
template <class Use>
auto with_exr_file(const std::string& path, Use use) {
  try {
    ExrSourceStream stream(path);
    Imf::InputFile file(stream, 0);
    return use(file);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail("{}: cannot read it as EXR: {}", path, error.what());
  }
}

class ExrHeightmap final : public HeightmapFile {
 public:
  ExrHeightmap(std::string path, std::string channel, PixelGrid grid, const SourceOptions& options)
      : HeightmapFile(std::move(path), std::move(grid), "EXR, channel " + channel,
                      Shades{.is_float = true}, options),
        channel_(std::move(channel)),
        first_row_(options.heightmap.first_row) {}

 private:
  [[nodiscard]] Grid<float> read_stored(const Window& window) const override {
    return with_exr_file(path(), [&](Imf::InputFile& file) {
      const Imath::Box2i pixels = file.header().dataWindow();
      if (pixels.size() != Imath::V2i(grid().width - 1, grid().height - 1)) {
        fail("{}: it changed while it was being read. Run the command again.", path());
      }
      // With no stride between rows, every row lands in this one.
      std::vector<float> row(grid().width);
      Imf::FrameBuffer buffer;
      Imf::Slice slice = Imf::Slice::Make(Imf::FLOAT, row.data(), Imath::V2i(pixels.min.x, 0),
                                          grid().width, 1, sizeof(float));
      slice.yStride = 0;
      buffer.insert(channel_, slice);
      file.setFrameBuffer(buffer);
      Grid<float> values(window.width, window.height);
      for (int y = window.height - 1; y >= 0; --y) {
        file.readPixels(first_row_ == FirstRow::north ? pixels.max.y - window.y - y
                                                      : pixels.min.y + window.y + y);
        std::copy_n(&row[window.x], window.width, &values(0, y));
      }
      return values;
    });
  }

  std::string channel_;
  FirstRow first_row_;
};

std::string height_channel(const Imf::ChannelList& channels) {
  for (const char* name : {"Y", "R", "Z", "height"}) {
    if (channels.findChannel(name) != nullptr) return name;
  }
  return channels.begin() == channels.end() ? "" : channels.begin().name();
}

}  // namespace

std::unique_ptr<RasterFile> open_exr_heightmap(const std::string& path,
                                               const SourceOptions& options, Summary& summary) {
  return with_exr_file(path, [&](const Imf::InputFile& file) {
    const Imath::Box2i pixels = file.header().dataWindow();
    const std::string channel = height_channel(file.header().channels());
    if (channel.empty()) fail("{}: the image has no channel.", path);
    summary.note(fmt::format("Heights are the EXR's channel {}.", channel));
    return std::make_unique<ExrHeightmap>(
        path, channel,
        unplaced_grid(path, int64_t{pixels.max.x} - pixels.min.x + 1,
                      int64_t{pixels.max.y} - pixels.min.y + 1, options, summary),
        options);
  });
}

}  // namespace talus
