#include "support/fixtures.h"

#include <cstdlib>
#include <random>

#include "core/files.h"
#include "talus/core/error.h"

namespace talus::testing {

TempFolder::TempFolder() {
  std::random_device device;
  do {
    path_ = std::filesystem::temp_directory_path() / ("talus-test-" + std::to_string(device()));
  } while (!std::filesystem::create_directory(path_));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(const std::filesystem::path& name,
                                        std::string_view text) const {
  write_file(path_ / name, bytes_of(text));
  return path_ / name;
}

void RealData::SetUp() {
  if (std::filesystem::is_directory(data())) return;
  if (std::getenv("CI") != nullptr) FAIL() << "CI needs the test data at " << data();
  GTEST_SKIP() << "no test data at " << data();
}

std::filesystem::path RealData::data(const std::filesystem::path& name) {
  const char* folder = std::getenv("TALUS_DATA");
  return std::filesystem::absolute(folder != nullptr ? folder : "../shared/data") / name;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace talus::testing
