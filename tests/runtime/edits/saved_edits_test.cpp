#include "core/hash.h"
#include "runtime/edits/edit_checks.h"
#include "support/heightfield.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

Bytes sealed(Bytes body) {
  const auto checksum = std::bit_cast<std::array<uint8_t, 8>>(hash_bytes(body));
  body.insert(body.end(), checksum.begin(), checksum.end());
  return body;
}

TEST(SavedEdits, LoadingGivesTheSameTerrainInPlaceOfOtherEdits) {
  Grid<float> heights = steep_heights({300, 270}, 3);
  for (int x = 250; x < 260; ++x) heights(x, 256) = NAN;
  const TempFolder folder;
  write_heightfield(folder / "a.talus", heights);
  for (const bool is_array : {true, false}) {
    const auto open = [&] {
      return is_array ? painted_terrain_of(heights) : Terrain::open(folder / "a.talus");
    };
    TerrainEditor played(open());
    TerrainEditor resumed(open());
    Dice dice(5);
    for (int i = 0; i < 25; ++i) edit_at_random(played, dice, true);
    played.fill_hole({{256, 256}, 3});
    for (int i = 0; i < 5; ++i) edit_at_random(resumed, dice, true);
    const std::vector<uint8_t> saved = played.save();
    resumed.load(saved);

    const SampleBox all = played.samples();
    EXPECT_EQ(differences(heights_in(resumed, all), heights_in(played, all)), 0);
    EXPECT_TRUE(!is_array || paint_in(resumed, all) == paint_in(played, all));
    EXPECT_EQ(resumed.index(), played.index());
    EXPECT_TRUE(resumed.save() == saved);
  }
}

TEST(SavedEdits, ACraterTakesUnderAKilobyteAndNothingOnceUndone) {
  const TempFolder folder;
  write_heightfield(folder / "a.talus", steep_heights({100, 100}, 3));
  TerrainEditor editor(Terrain::open(folder / "a.talus"));
  const std::vector<uint8_t> none = editor.save();
  editor.dig({{50, 50}, 10});
  EXPECT_LT(editor.save().size(), 1000U);
  editor.revert();
  EXPECT_EQ(editor.save(), none);
}

TEST(SavedEdits, OtherGroundAndDamageAreRefusedAndLoseNothing) {
  Grid<float> heights(20, 20, 1);
  TerrainEditor editor(painted_terrain_of(heights));
  editor.dig({{10, 10}, 2});
  editor.paint({{10, 10}, 2}, 1);
  const std::vector<uint8_t> saved = editor.save();
  EXPECT_THAT(error_of([&] { TerrainEditor(terrain_of(heights)).load(saved); }),
              HasSubstr("other layers"));
  EXPECT_THAT(error_of([&] { TerrainEditor(painted_terrain_of({20, 21, 1})).load(saved); }),
              HasSubstr("other ground"));
  heights(19, 19) = 2;
  TerrainEditor patched(painted_terrain_of(heights));
  patched.load(saved);
  EXPECT_EQ(patched.terrain().height({10, 10}), editor.terrain().height({10, 10}));
  EXPECT_EQ(patched.terrain().height({19, 19}), 2);
  heights(11, 10) = 2;
  EXPECT_THAT(error_of([&] { TerrainEditor(painted_terrain_of(heights)).load(saved); }),
              HasSubstr("other ground"));

  editor.raise({{3, 3}, 2}, 1);
  const uint64_t version = editor.version();
  for (size_t size = 0; size < saved.size(); ++size) {
    const std::vector<uint8_t> cut(saved.begin(), saved.begin() + static_cast<ptrdiff_t>(size));
    ASSERT_THAT(error_of([&] { editor.load(cut); }), HasSubstr("cannot be loaded"));
    std::vector<uint8_t> flipped = saved;
    flipped[size] ^= 0x40;
    ASSERT_THAT(error_of([&] { editor.load(flipped); }), HasSubstr("cannot be loaded"));
  }
  // With a checksum that fits, the last record is found to be short after the first was applied.
  Bytes body(saved.begin(), saved.end() - 9);
  EXPECT_THAT(error_of([&] { editor.load(sealed(body)); }), HasSubstr("an edited area"));
  constexpr int first_record = 28;
  body.push_back(saved[body.size()]);
  body.insert(body.end(), saved.begin() + first_record, saved.end() - 8);
  EXPECT_THAT(error_of([&] { editor.load(sealed(body)); }), HasSubstr("given twice"));
  EXPECT_EQ(editor.version(), version);
  EXPECT_EQ(editor.terrain().height({3, 3}), 2);
}

}  // namespace
}  // namespace talus::testing
