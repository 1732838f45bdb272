#include <thread>

#include "las_samples.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

uint32_t laz_points_start(const Bytes& laz) { return las_field<uint32_t>(laz.data(), 96); }

uint64_t laz_table_start(const Bytes& laz) {
  return las_field<uint64_t>(laz.data(), laz_points_start(laz));
}

void expect_run(const LasFile& file, const LasSample& sample, uint32_t first, uint32_t count) {
  const std::vector<LasPoint> points = points_in(file, {{{}, first, count}});
  ASSERT_EQ(points.size(), count);
  for (uint32_t i = 0; i < count; ++i) ASSERT_EQ(points[i].position, sample.position(first + i));
}

TEST_F(LazTest, EveryByteSurvivesCompression) {
  for (uint8_t format = 0; format <= 10; ++format) {
    const Bytes plain =
        LasSample{.version = 4,
                  .format = format,
                  .extra_bytes = static_cast<uint16_t>(format % 2 * 3),
                  .count = 30,
                  .records = {las_record("mine", 1, bytes_of("before"))},
                  .extended_records = {las_record("mine", 2, bytes_of("after"), true)}}
            .bytes();
    const std::vector<LasPoint> wanted = points_in(open(plain));
    const Bytes laz = rewritten(plain, true);
    EXPECT_EQ(rewritten(laz, false), plain) << int{format};
    EXPECT_TRUE(std::ranges::equal(points_in(open(laz)), wanted, [](auto& a, auto& b) {
      return a.position == b.position && a.classification == b.classification &&
             a.is_withheld == b.is_withheld && a.is_last_return == b.is_last_return;
    }));
  }
}

TEST_F(LazTest, ACompressedFileMayBeEmpty) {
  const Bytes plain = LasSample{.count = 0}.bytes();
  EXPECT_TRUE(open(rewritten(plain, true)).parts().empty());
  EXPECT_EQ(rewritten(rewritten(plain, true), false), plain);
}

TEST_F(LazTest, AnyRunIsReadWithOrWithoutAChunkTable) {
  for (const uint8_t format : {0, 6}) {
    const LasSample sample{.version = 4, .format = format, .count = 50'100};
    const Bytes laz = rewritten(sample.bytes(), true);
    const uint32_t start = laz_points_start(laz);
    Bytes place_at_end = with_field<int64_t>(laz, start, -1);
    place_at_end.insert(place_at_end.end(), &laz[start], &laz[start + 8]);
    for (const Bytes& bytes : {laz, place_at_end, with_field<uint64_t>(laz, start, start)}) {
      const LasFile file = open(bytes);
      const std::jthread other([&] { expect_run(file, sample, 7, 5); });
      expect_run(file, sample, 49'990, 20);
      expect_run(file, sample, 50'050, 50);
    }
    const Bytes one_chunk = with_field<uint64_t>(with_field<uint32_t>(laz, 107, 0), 247, 50'000);
    EXPECT_THAT(refusal(one_chunk), HasSubstr("more follow"));
  }
}

TEST_F(LazTest, ALyingLazFileIsNamed) {
  for (const uint8_t format : {0, 6}) {
    const Bytes sound = rewritten(LasSample{.version = 4, .format = format}.bytes(), true);
    const Bytes laz = with_field<uint32_t>(sound, 107, 0);
    const size_t start = laz_points_start(laz);
    const size_t table = laz_table_start(laz);
    const size_t after_first_point = start + 8 + (format == 0 ? 20 : 30);
    const std::vector<std::pair<Bytes, std::string>> lies{
        {with_field<uint64_t>(laz, 247, 0), "more follow"},
        {with_field<uint64_t>(laz, 247, 10), "chunk at byte"},
        {with_field<uint64_t>(laz, 247, 400), "chunk at byte"},
        {with_field<uint64_t>(laz, 247, 60'000), "chunks hold fewer"},
        {with_field<uint64_t>(laz, 247, 1ULL << 60), "cannot hold"},
        {with_field<uint16_t>(laz, 105, 50), "LASzip record"},
        {with_field<uint16_t>(laz, start - 2, 0), "LASzip record"},
        {with_field<uint64_t>(laz, start, 1ULL << 40), "cut short"},
        {with_field<uint32_t>(laz, table, 1), "chunk table"},
        {with_field<uint32_t>(laz, table + 4, ~0U), "chunk table"},
        {with_field<uint32_t>(laz, table + 8, ~0U), "chunk table"},
        {with_field<uint32_t>(laz, after_first_point + (format == 0 ? 0 : 4), ~0U),
         "chunk at byte"},
    };
    for (const auto& [lie, words] : lies)
      EXPECT_THAT(refusal(lie), HasSubstr(words)) << int{format};
  }
}

/// Two nodes side by side. The root page names the second, and a page with the first.
class CopcTest : public LazTest {
 protected:
  static constexpr size_t info_at = 375 + 54;

  Bytes copc() {
    const std::array<double, 20> info{5e5 + 100, 5e6 + 100, 0, 100};
    LasSample whole = nodes[0];
    whole.records = {las_record("copc", 1, {reinterpret_cast<const uint8_t*>(&info), sizeof info})};
    const Bytes model = rewritten(whole.bytes(), true);
    const size_t start = laz_points_start(model);
    ByteWriter file;
    file.put_array(std::span(model).first(375));
    file.put_array(whole.records[0]);
    file.put_array(std::span(model).subspan(375, start - 375 + 8));
    const size_t points_start = file.size() - 8;
    std::vector<Entry> entries;
    for (const LasSample& node : nodes) {
      const Bytes laz = rewritten(node.bytes(), true);
      const int32_t size = laz_table_start(laz) - start - 8;
      entries.push_back({{1, node.west / 10'000, 0, 0}, file.size(), size, 20});
      file.put_array(std::span(laz).subspan(start + 8, size));
    }
    file.put_at<uint64_t>(points_start, file.size());
    file.put<uint64_t>(0);
    file.put_at<uint64_t>(235, file.size());
    root_at = file.size() + 60;
    entries = {
        entries[1], {entries[0].key, root_at + 96, 32, -1}, {{0, 0, 0, 0}, 0, 0, 0}, entries[0]};
    file.put_array(
        las_record("copc", 1000, {reinterpret_cast<const uint8_t*>(entries.data()), 128}, true));
    file.put_at<uint32_t>(96, points_start);
    file.put_at<uint32_t>(100, 2);
    file.put_at(179, 5e5 + 150);
    file.put_at<uint32_t>(243, 1);
    file.put_at<uint64_t>(247, 40);
    file.put_at(info_at + 40, std::array<uint64_t, 2>{root_at, 96});
    file.put_at<uint32_t>(info_at + 160 + 54 + 12, ~0U);
    return file.take();
  }

  struct Entry {
    std::array<int32_t, 4> key;
    uint64_t start;
    int32_t size;
    int32_t count;
  };

  std::array<LasSample, 2> nodes{LasSample{.version = 4, .format = 6},
                                 LasSample{.version = 4, .format = 6, .west = 10'000}};
  uint64_t root_at = 0;
};

TEST_F(CopcTest, NodesArePartsWithBoundsOfTheirOwn) {
  const LasFile file = open(copc());
  EXPECT_TRUE(file.is_indexed());
  const std::vector<LasPart> parts = file.parts();
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0].bounds, (Box2{{5e5, 5e6}, {5e5 + 100, 5e6 + 99.99}}));
  EXPECT_EQ(parts[1].bounds, (Box2{{5e5 + 100, 5e6}, {5e5 + 150, 5e6 + 99.99}}));
  EXPECT_EQ(points_in(file, {parts[1]})[19].position, nodes[1].position(19));
  EXPECT_EQ(points_in(file, {{{}, 19, 2}})[1].position, nodes[1].position(0));
}

TEST_F(CopcTest, RewritingOrLosingTheIndexLeavesPlainLaz) {
  const Bytes bytes = copc();
  for (const Bytes& plain : {rewritten(bytes, true), with_field(bytes, 375 + 2, 'x')}) {
    const LasFile file = open(plain);
    EXPECT_EQ(file.header().format, "LAZ 1.4, point format 6");
    EXPECT_EQ(points_in(file).size(), 40);
  }
  EXPECT_EQ(text_of(rewritten(bytes, true)).find("copc"), std::string::npos);
}

TEST_F(CopcTest, ALyingHierarchyIsNamed) {
  const Bytes bytes = copc();
  const auto first_node = las_field<uint64_t>(bytes.data(), root_at + 96 + 16);
  const std::vector<std::pair<Bytes, std::string>> lies{
      {with_field(bytes, info_at + 24, -1.0), "centre and size"},
      {with_field<uint64_t>(bytes, info_at + 40, ~0ULL), "has a page"},
      {with_field<uint64_t>(bytes, info_at + 48, 1ULL << 40), "has a page"},
      {with_field<uint64_t>(bytes, root_at + 32 + 16, root_at), "leads back"},
      {with_field<int32_t>(bytes, root_at, 99), "level 99"},
      {with_field<int32_t>(bytes, root_at + 4, 0), "outside its bounds"},
      {with_field<uint64_t>(bytes, root_at + 16, first_node), "share their bytes"},
      {with_field<int32_t>(bytes, root_at + 24, 1 << 30), "has a node"},
      {with_field<int32_t>(bytes, root_at + 28, 1 << 30), "header counts 40"},
  };
  for (const auto& [lie, words] : lies) EXPECT_THAT(refusal(lie), HasSubstr(words));
}

/// PDAL made these from the points of plain-1.2, which numpy wrote.
TEST_F(LazTest, ReadsWhatAnotherProgramCompressed) {
  const auto heights = [&](const std::string& name) {
    std::vector<double> all;
    for (const LasPoint& point : points_in({"tests/fuzz/corpus/las/" + name, summary}))
      all.push_back(std::round(point.position.z * 100) + point.classification);
    std::ranges::sort(all);
    return all;
  };
  for (const char* name : {"pdal-1.2", "pdal-1.4", "pdal-copc"})
    EXPECT_EQ(heights(name), heights("plain-1.2")) << name;
}

}  // namespace
}  // namespace talus::testing
