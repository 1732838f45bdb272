#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>

namespace talus::testing {

/// A new, empty folder that is removed with this object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const {
    return path_ / name;
  }
  /// Writes a file in the folder, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

/// The fixture for tests on real data, found in $TALUS_DATA or ../shared/data. Without it they are
/// skipped, or fail in CI. Name the suite `using RealDataX = RealData;`: sanitizer runs skip those.
class RealData : public ::testing::Test {
 protected:
  void SetUp() override;
  [[nodiscard]] static std::filesystem::path data(const std::filesystem::path& name = {});
};

/// The message of the talus::Error that `action` throws, or "no error".
[[nodiscard]] std::string error_of(const std::function<void()>& action);

}  // namespace talus::testing
