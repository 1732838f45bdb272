#include "core/option_table.h"

#include <gmock/gmock.h>

#include <cmath>

#include "talus/core/error.h"

namespace talus {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::ThrowsMessage;

enum class Finish : uint8_t { matt, gloss };

struct ExampleOptions {
  double step = 2;
  int size = 0;
  std::optional<double> nodata;
  std::optional<glm::dvec2> span;
  std::optional<std::vector<std::string>> names;
  std::filesystem::path offsets;
  Finish finish = Finish::matt;
  Shard shard;
  bool quiet = false;
};

void add_fields(OptionTable& table, ExampleOptions& options) {
  table.add("step-size", options.step, "METRES", "The step", {.range = {{1, 5, "That is why"}}});
  table.add("size", options.size, "N", "The size", {.range = {{2, 9}}});
  table.add("nodata", options.nodata, "VALUE", "No height", {.range = std::nullopt});
  table.add("span", options.span, "LOW,HIGH", "The span", {.rising = true});
  table.add("names", options.names, "A,B", "The names");
  table.add("offsets", options.offsets, "FILE", "The offsets");
  table.choice<Finish>("finish", options.finish, {{"matt", Finish::matt}, {"gloss", Finish::gloss}},
                       "The finish");
  table.add("shard", options.shard, "I/N", "The shard", {.tiles = Tiles::unaffected});
  table.add("quiet", options.quiet, "", "Say less", {.tiles = Tiles::unaffected});
}

auto is_refused_with(const std::string& words) { return ThrowsMessage<Error>(HasSubstr(words)); }

TEST(OptionTable, DefaultsPassAndLeaveNoFingerprint) {
  EXPECT_NO_THROW(check_ranges(ExampleOptions()));
  EXPECT_THAT(tile_choices(ExampleOptions()), IsEmpty());
}

TEST(OptionTable, AValueOutOfRangeIsRefusedByItsFlag) {
  const auto checking = [](const ExampleOptions& options) {
    return [options] { check_ranges(options); };
  };
  EXPECT_THAT(checking({.step = 7}),
              is_refused_with("--step-size must be from 1 to 5 m, not 7. That is why."));
  EXPECT_THAT(checking({.step = NAN}), is_refused_with("--step-size"));
  EXPECT_THAT(checking({.size = 1}), is_refused_with("--size must be from 2 to 9"));
  EXPECT_THAT(checking({.span = {{3, 2}}}), is_refused_with("smaller number first"));
  EXPECT_THAT(checking({.shard = {3, 2}}), is_refused_with("I from 1 to N, not 3/2"));
  EXPECT_NO_THROW(check_ranges(ExampleOptions{.step = 5, .size = 2, .nodata = NAN}));
}

TEST(OptionTable, TheFingerprintHasWhatTilesDependOnAndNoFolder) {
  const ExampleOptions options{.step = 2.5,
                               .offsets = "/home/someone/moves.csv",
                               .finish = Finish::gloss,
                               .shard = {1, 2},
                               .quiet = true};
  EXPECT_THAT(
      tile_choices(options),
      ElementsAre(Pair("finish", "gloss"), Pair("offsets", "moves.csv"), Pair("step_size", "2.5")));
}

TEST(OptionTable, ValuesThatLookAlikeHaveDifferentFingerprints) {
  using Names = std::vector<std::string>;
  const std::vector<ExampleOptions> all{{},
                                        {.step = std::nextafter(2.0, 3.0)},
                                        {.nodata = 0},
                                        {.nodata = NAN},
                                        {.names = Names{}},
                                        {.names = Names{"a,b"}},
                                        {.names = Names{"a", "b"}}};
  for (size_t i = 0; i < all.size(); ++i) {
    for (size_t j = 0; j < i; ++j) EXPECT_NE(tile_choices_text(all[i]), tile_choices_text(all[j]));
  }
}

TEST(OptionTable, SettingAnOptionReachesItsFieldAndKeepsTheDefaultKnown) {
  ExampleOptions options{.step = 3};
  const OptionTable table = table_of(options);
  EXPECT_EQ(table.options()[0].help_with_default(), "The step (default: 2)");
  table.options()[3].set(std::vector{1.0, 4.0});
  table.options()[6].set(std::string("gloss"));
  EXPECT_EQ(options.step, 3);
  EXPECT_EQ(options.span, glm::dvec2(1, 4));
  EXPECT_EQ(options.finish, Finish::gloss);
}

}  // namespace
}  // namespace talus
