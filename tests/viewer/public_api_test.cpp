#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace talus::testing {
namespace {

// The manual offers the renderer as an example for engines, which have only the public headers.
TEST(Renderer, IncludesOnlyPublicHeadersAndTheHelpersOfCore) {
  using ::testing::StartsWith;
  const std::string directive = "#include \"";
  int includes = 0;
  for (const char* folder : {"src/viewer/draw", "src/viewer/gl", "src/viewer/window"}) {
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      std::ifstream text(file.path());
      for (std::string line; std::getline(text, line);) {
        if (!line.starts_with(directive)) continue;
        ++includes;
        EXPECT_THAT(
            line.substr(directive.size()),
            ::testing::AnyOf(StartsWith("talus/"), StartsWith("viewer/"), StartsWith("core/")))
            << file.path();
      }
    }
  }
  EXPECT_GT(includes, 0);
}

}  // namespace
}  // namespace talus::testing
