#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "core/files.h"

namespace talus::testing {

/// Gives a fuzz target each file of tests/fuzz/corpus/`name`. A target catches the errors that
/// refuse its input, so any exception is a fault.
inline void replay_corpus(const std::string& name, int (*target)(const uint8_t*, size_t)) {
  const std::filesystem::path folder = "tests/fuzz/corpus/" + name;
  ASSERT_TRUE(std::filesystem::is_directory(folder) && !std::filesystem::is_empty(folder))
      << "Put at least one small input in " << folder;
  for (const std::filesystem::directory_entry& file : std::filesystem::directory_iterator(folder)) {
    const Bytes stored = read_file(file.path());
    // A copy has no spare capacity, so ASan sees a read of even one byte too many.
    const Bytes bytes(stored.begin(), stored.end());
    EXPECT_NO_THROW(target(bytes.data(), bytes.size())) << file.path();
  }
}

}  // namespace talus::testing
