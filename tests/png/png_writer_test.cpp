#include "png/png_writer.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <spng.h>

#include <algorithm>
#include <latch>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>

#include "talus/core/error.h"

namespace talus {
namespace {

struct DecodedPng {
  spng_ihdr header{};
  /// With 16-bit samples in the machine's order.
  Bytes rows;
  std::string comment;
};

/// By libspng, which checks every chunk's CRC and the stream's checksum.
DecodedPng decode(ByteView file) {
  const auto check = [](int status) {
    if (status != 0) throw std::runtime_error(spng_strerror(status));
  };
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> decoder(spng_ctx_new(0), spng_ctx_free);
  check(spng_set_crc_action(decoder.get(), SPNG_CRC_ERROR, SPNG_CRC_ERROR));
  check(spng_set_png_buffer(decoder.get(), file.data(), file.size()));
  DecodedPng image;
  check(spng_get_ihdr(decoder.get(), &image.header));
  size_t size = 0;
  check(spng_decoded_image_size(decoder.get(), SPNG_FMT_PNG, &size));
  image.rows.resize(size);
  check(spng_decode_image(decoder.get(), image.rows.data(), size, SPNG_FMT_PNG, 0));
  check(spng_decode_chunks(decoder.get()));
  spng_text text{};
  uint32_t count = 1;
  if (spng_get_text(decoder.get(), &text, &count) == 0) {
    image.comment = std::string(text.keyword) + ": " + text.text;
  }
  return image;
}

/// Runs of up to `longest_run` bytes, each with one of `values` values.
Bytes random_rows(const PngOptions& options, uint32_t values, uint32_t longest_run,
                  std::mt19937& random) {
  const size_t size = pixel_bytes(options.pixel) * options.size.x * options.size.y;
  Bytes rows;
  while (rows.size() < size) {
    const size_t run = 1 + random() % longest_run;
    rows.insert(rows.end(), run, random() % values);
  }
  rows.resize(size);
  return rows;
}

RC_GTEST_PROP(PngWriter, AnotherDecoderGetsThePixelsBack, ()) {
  const auto any = [](int low, int end) {
    return *rc::gen::resize(100, rc::gen::inRange(low, end));
  };
  const auto [pixel, bits, colours] =
      *rc::gen::element(std::tuple(PngPixel::grey8, 8, SPNG_COLOR_TYPE_GRAYSCALE),
                        std::tuple(PngPixel::grey16, 16, SPNG_COLOR_TYPE_GRAYSCALE),
                        std::tuple(PngPixel::rgb8, 8, SPNG_COLOR_TYPE_TRUECOLOR),
                        std::tuple(PngPixel::rgba8, 8, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA));
  const int side = *rc::gen::element(3, 20, 500);
  const PngOptions options{.size = {any(1, side), any(1, side)},
                           .pixel = pixel,
                           .is_streamed = *rc::gen::arbitrary<bool>()};
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  const Bytes rows =
      random_rows(options, *rc::gen::element(1, 3, 256), *rc::gen::element(1, 5, 700), random);
  const int rows_in_a_band = any(1, side);

  PngWriter writer(options);
  ByteWriter file;
  const size_t row_bytes = rows.size() / options.size.y;
  for (int y = 0; y < options.size.y; ++y) {
    if (y % rows_in_a_band == 0) file.put_array(writer.take());
    writer.add_row(ByteView(rows).subspan(y * row_bytes, row_bytes));
  }
  file.put_array(writer.take());

  const DecodedPng image = decode(file.take());
  RC_ASSERT(static_cast<int>(image.header.width) == options.size.x);
  RC_ASSERT(static_cast<int>(image.header.height) == options.size.y);
  RC_ASSERT(int{image.header.bit_depth} == bits);
  RC_ASSERT(int{image.header.color_type} == int{colours});
  RC_ASSERT(std::ranges::equal(image.rows, rows));
}

TEST(PngWriter, StreamsNoiseInRowsLongerThanAPart) {
  const PngOptions options{.size = {300'000, 3}, .pixel = PngPixel::grey16, .is_streamed = true};
  std::mt19937 random(1);
  const Bytes rows = random_rows(options, 256, 1, random);
  const Bytes file = encode_png(options, rows);
  EXPECT_TRUE(decode(file).rows == rows);
  EXPECT_LT(file.size(), rows.size() + rows.size() / 100);
}

TEST(PngWriter, AStreamedImageIsHandedOverAsItGoes) {
  const PngOptions options{.size = {1000, 1}, .pixel = PngPixel::grey8};
  PngWriter writer({.size = {1000, 50}, .pixel = PngPixel::grey8, .is_streamed = true});
  std::mt19937 random(2);
  for (int y = 0; y < 50; ++y) {
    writer.add_row(random_rows(options, 256, 1, random));
    EXPECT_GT(writer.take().size(), 900U);
  }
}

TEST(PngWriter, AnEmptyMaskTakesLittleRoom) {
  const Bytes rows(1'000'000);
  for (const bool is_streamed : {false, true}) {
    EXPECT_LT(encode_png({{1000, 1000}, PngPixel::grey8, is_streamed}, rows).size(), 10'000U);
  }
}

// Each thread's compressor lies at another address, which ISA-L can let into its output.
TEST(PngWriter, EveryThreadWritesTheSameBytes) {
  const PngOptions options{.size = {300, 1}, .pixel = PngPixel::grey16, .is_streamed = true};
  std::mt19937 random(3);
  std::vector<Bytes> images(3000);
  for (Bytes& rows : images) {
    // The address matters only when an image's first bytes come again.
    rows = random_rows(options, 16, 1, random);
    std::copy_n(rows.begin(), 8, rows.begin() + 32);
  }
  constexpr int thread_count = 32;
  std::vector<std::vector<Bytes>> files(thread_count);
  std::latch all_written(thread_count);
  {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (std::vector<Bytes>& own : files) {
      threads.emplace_back([&] {
        for (const Bytes& rows : images) own.push_back(encode_png(options, rows));
        all_written.arrive_and_wait();
      });
    }
  }
  EXPECT_EQ(std::ranges::count(files, files[0]), thread_count);
}

TEST(PngWriter, KeepsAComment) {
  const Bytes pixel{1, 2, 3};
  EXPECT_EQ(decode(encode_png({.comment = "made here"}, pixel)).comment, "Comment: made here");
  EXPECT_EQ(decode(encode_png({}, pixel)).comment, "");
}

TEST(PngWriter, RefusesRowsThatDoNotFit) {
  EXPECT_THROW(PngWriter({.size = {0, 4}}), Error);
  EXPECT_THROW((void)encode_png({.size = {2, 2}}, Bytes(11)), Error);
  PngWriter writer({.size = {2, 1}});
  EXPECT_THROW(writer.add_row(Bytes(5)), Error);
  writer.add_row(Bytes(6));
  EXPECT_THROW(writer.add_row(Bytes(6)), Error);
}

}  // namespace
}  // namespace talus
