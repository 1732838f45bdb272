#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "archive/open_store.h"
#include "archive/runtime_files.h"
#include "runtime/edits/edit_checks.h"
#include "support/heightfield.h"
#include "talus/runtime/tile_source.h"

namespace talus::testing {
namespace {

/// Answers only when the thread that made it waits, or else too late.
class MainThreadSource final : public TileSource {
 public:
  explicit MainThreadSource(const std::filesystem::path& archive) : files_(open_store(archive)) {}

  void fetch(const std::string& file, FetchReply reply) const override {
    const std::scoped_lock lock(mutex_);
    asked_.emplace_back(file, std::move(reply));
  }
  void while_waiting() const override {
    if (std::this_thread::get_id() != main_) {
      worker_waits = true;
      if (std::chrono::steady_clock::now() < patience_) return;
      was_left_waiting = true;
    }
    const std::scoped_lock lock(mutex_);
    for (const auto& [file, reply] : std::exchange(asked_, {}))
      reply.found(files_.read(file).value());
  }

  mutable std::atomic<bool> worker_waits = false;
  mutable std::atomic<bool> was_left_waiting = false;

 private:
  RuntimeFiles files_;
  std::thread::id main_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point patience_ =
      std::chrono::steady_clock::now() + std::chrono::seconds(30);
  mutable std::mutex mutex_;
  mutable std::vector<std::pair<std::string, FetchReply>> asked_;
};

TEST(SourceEdits, AnEditThatWaitsForAnotherPumpsTheSource) {
  const TempFolder folder;
  write_heightfield(folder / "a.talus", Grid<float>(40, 40, 10));
  const auto source = std::make_shared<MainThreadSource>(folder / "a.talus");
  TerrainEditor editor(Terrain::open(std::shared_ptr<const TileSource>(source)));
  {
    const std::jthread worker([&] { editor.raise({{20, 20}, 5}, 1); });
    while (!source->worker_waits) std::this_thread::yield();
    editor.raise({{20, 20}, 5}, 2);
  }
  EXPECT_FALSE(source->was_left_waiting);
  EXPECT_NEAR(editor.terrain().height({20, 20}).value(), 13, 1e-6);
}

TEST(SourceEdits, ASaveFromTheArchiveLoadsOnItsRuntimeFiles) {
  const TempFolder folder;
  write_heightfield(folder / "a.talus", steep_heights({40, 40}, 1));
  TerrainEditor played(Terrain::open(folder / "a.talus"));
  played.dig({{20, 20}, 5});
  const std::shared_ptr<const TileSource> source =
      std::make_shared<MainThreadSource>(folder / "a.talus");
  TerrainEditor resumed(Terrain::open(source));
  resumed.load(played.save());
  EXPECT_EQ(resumed.terrain().height({20, 20}), played.terrain().height({20, 20}));
}

}  // namespace
}  // namespace talus::testing
