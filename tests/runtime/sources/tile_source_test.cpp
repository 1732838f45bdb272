#include "talus/runtime/tile_source.h"

#include <thread>

#include "archive/open_store.h"
#include "archive/runtime_files.h"
#include "core/files.h"
#include "formats/gzip.h"
#include "formats/layer_json.h"
#include "formats/runtime_layout.h"
#include "runtime/fixtures/ground.h"
#include "runtime/fixtures/loading.h"
#include "store/fetching.h"
#include "support/fixtures.h"
#include "support/heightfield.h"
#include "talus/runtime/streaming.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;
using Files = std::map<std::string, Bytes>;

Files files_of(const std::filesystem::path& terrain) {
  const RuntimeFiles made(open_store(terrain));
  Files files;
  for (const std::string& name : made.names()) files[name] = made.read(name).value();
  return files;
}

/// A game's I/O, which answers only when it is pumped.
class PumpedSource final : public TileSource {
 public:
  explicit PumpedSource(Files given) : files(std::move(given)) {}

  void fetch(const std::string& file, FetchReply reply) const override {
    const std::scoped_lock lock(mutex);
    ++fetches;
    asked.emplace_back(file, std::move(reply));
  }
  void while_waiting() const override {
    ++waits;
    pump();
  }
  void pump() const {
    const std::scoped_lock lock(mutex);
    for (const auto& [file, reply] : std::exchange(asked, {})) {
      if (file == failing) {
        reply.failed("the disc was ejected");
      } else {
        files.contains(file) ? reply.found(files.at(file)) : reply.absent();
      }
    }
  }

  Files files;
  std::string failing;
  mutable std::mutex mutex;
  mutable std::vector<std::pair<std::string, FetchReply>> asked;
  mutable std::atomic<int> waits = 0;
  mutable std::atomic<int> fetches = 0;
};

class CallbackSource final : public TileSource {
 public:
  explicit CallbackSource(std::function<void(const std::string&, const FetchReply&)> answer)
      : answer_(std::move(answer)) {}
  void fetch(const std::string& file, FetchReply reply) const override { answer_(file, reply); }

 private:
  std::function<void(const std::string&, const FetchReply&)> answer_;
};

void expect_same_ground(const Terrain& given, const Terrain& wanted) {
  Dice dice(1);
  for (int i = 0; i < 100; ++i) {
    const glm::dvec2 point = dice.in(plan_of(wanted.bounds()));
    ASSERT_EQ(given.height(point), wanted.height(point)) << given.store()->name();
  }
}

class TileSources : public ::testing::Test {
 protected:
  static std::filesystem::path archive() {
    static const TempFolder shared;
    static const HeightfieldLayout layout =
        write_heightfield(shared / "a.talus", steep_heights({1100, 300}, 1));
    return shared / "a.talus";
  }

  template <class Stream>
  const auto& settle(Stream& stream) {
    for (int frame = 0; frame < 500; ++frame) {
      const auto& update = stream.update(view);
      for (const auto& tile : update.arrived) arrived.insert(tile->key);
      for (const LoadFailure& failure : update.failed) failures.push_back(failure.message);
      if (update.settled) return update;
      most_asked = std::max(most_asked, source->asked.size());
      source->pump();
    }
    throw Error("the stream never settled");
  }

  TempFolder folder;
  std::shared_ptr<PumpedSource> source = std::make_shared<PumpedSource>(files_of(archive()));
  View view{.eye = {300, 100, 120}};
  std::set<TileKey> arrived;
  std::vector<std::string> failures;
  size_t most_asked = 0;
};

TEST_F(TileSources, EachReadyMadeSourceGivesTheArchivesGround) {
  Bytes pack(7);
  std::map<std::string, PackEntry> entries;
  for (const auto& [name, bytes] : source->files) {
    write_file(folder / "files" / name, bytes);
    entries[name] = {pack.size(), bytes.size()};
    pack.insert(pack.end(), bytes.begin(), bytes.end());
  }
  const Bytes whole = read_file(archive());
  const size_t place = pack.size();
  pack.insert(pack.end(), whole.begin(), whole.end());
  pack.push_back(1);
  write_file(folder / "game.pak", pack);

  const Terrain wanted = Terrain::open(archive());
  for (const auto& each :
       {folder_source(folder / "files"), memory_source(source->files),
        pack_source(file_bytes(folder / "game.pak"), entries),
        archive_source(file_bytes(archive())), archive_source(memory_bytes(whole)),
        archive_source(file_bytes(folder / "game.pak", place, whole.size()))}) {
    const Terrain given = Terrain::open(each);
    EXPECT_EQ(given.store()->index(Layer::normal), wanted.store()->index(Layer::normal));
    expect_same_ground(given, wanted);
  }
  expect_same_ground(Terrain::open(folder / "files"), wanted);
}

TEST_F(TileSources, EveryLayerOfTheFirstReleasesArchivesComesThrough) {
  std::set<Layer> seen;
  for (const auto& file : std::filesystem::recursive_directory_iterator("tests/fixtures")) {
    if (file.path().extension() != ".talus" || !file.is_regular_file()) continue;
    const auto wanted = open_store(file.path());
    const auto given = Terrain::open(archive_source(file_bytes(file.path()))).store();
    for (const auto& [layer, info] : wanted->table().layers) {
      seen.insert(layer);
      for (const TileEntry& entry : wanted->index(layer))
        ASSERT_EQ(given->read(layer, entry.key), wanted->read(layer, entry.key));
    }
  }
  EXPECT_GE(seen.size(), 6U);
}

TEST_F(TileSources, AStreamKeepsSeveralLoadsInFlightWithNoThreadAndNeverWaits) {
  view.lod_factor = 20;
  // Without a normal layer, a load also reads the tiles round its own.
  for (const bool stored_normals : {true, false}) {
    TerrainTable table = decode_runtime_table(source->files.at("terrain.bin"));
    if (!stored_normals) table.layers.erase(Layer::normal);
    source->files["terrain.bin"] = encode_runtime_table(table);
    HeightStream direct(Terrain::open(memory_source(source->files)), {.executor = load_at_once});
    arrived.clear();
    settle(direct);
    const std::set<TileKey> wanted = std::exchange(arrived, {});

    HeightStream stream(Terrain::open(source), {.executor = load_at_once});
    source->waits = 0;
    most_asked = 0;
    settle(stream);
    EXPECT_EQ(source->waits, 0);
    EXPECT_GE(most_asked, 4U);
    EXPECT_EQ(arrived, wanted);
    EXPECT_EQ(stream.drawn_height({310, 90}), direct.drawn_height({310, 90}));
  }
  EXPECT_THAT(failures, ::testing::IsEmpty());
}

TEST_F(TileSources, ABatchFetchesItsTilesTogether) {
  write_mesh_terrain(folder / "mesh.talus", local_mesh_plan());
  for (const std::filesystem::path& path : {archive(), folder / "mesh.talus"}) {
    source->files = files_of(path);
    const Placement placement{.offset = {5, -3, 2}, .scale = {2, 1, 3}};
    const Terrain wanted = Terrain::open(path).placed(placement);
    Dice dice(2);
    std::vector<glm::dvec2> points(500);
    for (glm::dvec2& point : points) point = dice.in(plan_of(wanted.bounds()).grown(10));
    for (const uint64_t cache_bytes : {uint64_t{1}, TerrainOptions().cache_bytes}) {
      const auto open = [&] {
        const Terrain given = Terrain::open(source, {.cache_bytes = cache_bytes}).placed(placement);
        source->waits = 0;
        source->fetches = 0;
        return given;
      };
      std::vector<double> heights(points.size());
      open().heights(points, heights);
      EXPECT_GE(source->fetches, 3 * source->waits) << path;
      EXPECT_GT(source->waits, 0);
      std::vector<std::optional<GroundPoint>> grounds(points.size());
      open().grounds(points, grounds);
      EXPECT_GE(source->fetches, 3 * source->waits) << path;
      for (size_t i = 0; i < points.size(); ++i) {
        const std::optional<GroundPoint> ground = wanted.ground(points[i]);
        ASSERT_EQ(grounds[i].has_value(), ground.has_value());
        ASSERT_EQ(std::isnan(heights[i]), !ground);
        if (!ground) continue;
        ASSERT_NEAR(heights[i], ground->height, 1e-6);
        ASSERT_EQ(grounds[i]->smooth_normal, ground->smooth_normal);
      }
    }
  }
}

TEST_F(TileSources, ABatchReportsAFailedTileAndCanBeAskedAgain) {
  const Terrain terrain = Terrain::open(source);
  const std::vector<glm::dvec2> points{terrain.bounds().low + 1.0, terrain.bounds().high - 1.0};
  std::vector<double> heights(2);
  source->failing = runtime_tile_name(Layer::height, terrain.index().back().key);
  EXPECT_THAT([&] { terrain.heights(points, heights); },
              ::testing::ThrowsMessage<Error>(HasSubstr("the disc was ejected")));
  source->failing.clear();
  terrain.heights(points, heights);
  EXPECT_EQ(heights[1], Terrain::open(archive()).height(points[1]));
}

TEST_F(TileSources, MeshTilesStreamFromALateSource) {
  write_mesh_terrain(folder / "m.talus", local_mesh_plan());
  source->files = files_of(folder / "m.talus");
  const Terrain terrain = Terrain::open(source);
  view.eye = {mesh_square.low + 20.0, 440};
  MeshStream stream(terrain, {.executor = load_at_once});
  source->waits = 0;
  settle(stream);
  EXPECT_EQ(source->waits, 0);
  std::vector<TileKey> wanted;
  select_mesh_tiles(terrain, view, wanted);
  EXPECT_THAT(wanted, ::testing::ElementsAreArray(stream.tiles()));
}

TEST_F(TileSources, AStreamMayGoWhileItsSourceHasYetToAnswer) {
  {
    HeightStream stream(Terrain::open(source));
    for (bool has_asked = false; !has_asked; std::this_thread::yield()) {
      stream.update(view);
      const std::scoped_lock lock(source->mutex);
      has_asked = !source->asked.empty();
    }
  }
  EXPECT_FALSE(source->asked.at(0).second.wanted());
  source->pump();
}

TEST_F(TileSources, AFailedTileIsReportedOnceAndArrivesWhenItsSourceRecovers) {
  double now = 0;
  source->failing = "height/3/1/0.bin";
  const Terrain terrain = Terrain::open(source);
  HeightStream stream(terrain, {.executor = load_at_once, .retry = {.clock = [&] { return now; }}});
  EXPECT_EQ(settle(stream).retrying, 1);
  const auto asks_again = [&] {
    EXPECT_TRUE(stream.update(view).settled);
    const bool asks = !source->asked.empty();
    for (int frame = 0; frame < 4; ++frame) {
      source->pump();
      settle(stream);
    }
    return asks;
  };
  EXPECT_FALSE(asks_again());
  now = 0.5;
  EXPECT_TRUE(asks_again());
  EXPECT_THAT(failures, ::testing::ElementsAre("the tile source: height/3/1/0.bin cannot be read: "
                                               "the disc was ejected."));
  EXPECT_THAT(error_of([&] { (void)terrain.height({300, 100}); }), HasSubstr("ejected"));

  source->failing.clear();
  now = 1.4;
  EXPECT_FALSE(asks_again());
  now = 1.5;
  EXPECT_TRUE(asks_again());
  EXPECT_TRUE(arrived.contains({3, 1, 0}));
  EXPECT_EQ(settle(stream).retrying, 0);
  EXPECT_EQ(terrain.height({300, 100}), Terrain::open(archive()).height({300, 100}));
}

TEST_F(TileSources, AReadThatSwallowsEveryExceptionStillGetsItsTile) {
  const Terrain terrain = Terrain::open(source);
  const auto read = [&](int /*key*/) {
    try {
      return terrain.height({300, 100}).value();
    } catch (...) {
      return -1e9;
    }
  };
  TileLoader<double, int> loader(read, {load_at_once});
  loader.request(0);
  EXPECT_THAT(loader.collect(), ::testing::IsEmpty());
  source->pump();
  EXPECT_EQ(loader.collect().at(0).tile, Terrain::open(archive()).height({300, 100}));
}

TEST_F(TileSources, AReadThatOpensANewSourceEachTimeEnds) {
  const auto read = [&](int /*key*/) {
    source = std::make_shared<PumpedSource>(source->files);
    return Terrain::open(source).index().size();
  };
  TileLoader<size_t, int> loader(read, {load_at_once});
  loader.request(0);
  for (int frame = 0; frame < 40; ++frame) {
    source->pump();
    for (const auto& arrival : loader.collect()) EXPECT_GT(arrival.tile, 10U);
  }
  EXPECT_TRUE(loader.idle());
}

TEST_F(TileSources, ALoaderMayGoWhileAReadOfManyFilesWaits) {
  std::vector<FetchReply> unanswered;
  std::atomic<int> fetches = 0;
  std::mutex mutex;
  const auto late =
      std::make_shared<CallbackSource>([&](const std::string&, const FetchReply& reply) {
        const std::scoped_lock lock(mutex);
        unanswered.push_back(reply);
        ++fetches;
      });
  std::atomic<bool> gave_up = false;
  std::atomic<int> cuts = 0;
  {
    TileLoader<int, int> loader([&](int) {
      try {
        for (int i = 0; i < 50; ++i) std::ignore = PendingFile(late, std::to_string(i)).take();
      } catch (const Error&) {
        gave_up = true;
      } catch (const std::exception&) {
        ++cuts;
        throw;
      }
      return 0;
    });
    loader.request(0);
    // Past 32 files the read waits on the loader's thread. Nothing answers the 40th.
    while (fetches < 40) {
      ASSERT_THAT(loader.collect(), ::testing::IsEmpty());
      std::this_thread::yield();
      const std::scoped_lock lock(mutex);
      // A file that is answered before the read misses it would not count towards the 32.
      const bool is_missed = cuts == fetches || cuts == 32;
      if (is_missed && fetches > 0 && fetches < 40) unanswered.back().absent();
    }
  }
  EXPECT_TRUE(gave_up);
}

TEST_F(TileSources, OnlyTheFirstAnswerCountsAndNoneIsAFailure) {
  const auto error_with = [](const std::function<void(const std::string&, const FetchReply&)>& f) {
    return error_of([&] { (void)Terrain::open(std::make_shared<CallbackSource>(f)); });
  };
  EXPECT_THAT(error_with([](auto&, auto&) {}), HasSubstr("terrain.bin cannot be read: no answer"));
  EXPECT_THAT(error_with([](auto&, auto&) { throw std::runtime_error("no disc"); }),
              HasSubstr("no disc"));
  EXPECT_THAT(error_with([](auto&, auto& reply) { reply.absent(); }), HasSubstr("no terrain"));
  std::vector<std::jthread> threads;
  EXPECT_EQ(error_with([&](const std::string& file, const FetchReply& reply) {
              threads.emplace_back([reply, bytes = source->files.at(file)] {
                reply.found(bytes);
                reply.failed("too late");
              });
            }),
            "no error");
  EXPECT_THAT(error_of([] { (void)Terrain::open(std::shared_ptr<const TileSource>()); }),
              HasSubstr("null source"));
}

TEST_F(TileSources, EveryTruncationAndChangedByteIsRefusedOrHarmless) {
  const Files sound = source->files;
  const auto wanted = Terrain::open(archive()).height({1099, 299});
  for (const std::string name : {"terrain.bin", "height/index.bin", "height/3/4/1.bin"}) {
    const Bytes& bytes = sound.at(name);
    for (size_t at = 0; at < bytes.size(); at += 1 + bytes.size() / 400) {
      std::optional<double> height;
      const auto ask = [&] { height = Terrain::open(source).height({1099, 299}); };
      source->files[name] = Bytes(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(at));
      ASSERT_THAT(error_of(ask), HasSubstr(name));
      source->files[name] = bytes;
      source->files[name][at] ^= 0x10;
      const std::string error = error_of(ask);
      ASSERT_TRUE(error.find(name) != std::string::npos || height == wanted) << error;
    }
    source->files[name] = bytes;
  }
}

TEST_F(TileSources, AnIndexOutOfOrderIsRefused) {
  RuntimeIndex index = decode_runtime_index(source->files.at("height/index.bin"));
  std::swap(index.entries[1], index.entries[2]);
  source->files["height/index.bin"] = encode_runtime_index(index);
  EXPECT_THAT(error_of([&] { (void)Terrain::open(source); }), HasSubstr("out of order"));
}

TEST_F(TileSources, ATerrainThatIsReplacedIsNeverMixedWithItsSuccessor) {
  const Terrain terrain = Terrain::open(source);
  write_heightfield(folder / "b.talus", steep_heights({1100, 300}, 2));
  source->files = files_of(folder / "b.talus");
  EXPECT_THAT(error_of([&] { (void)terrain.height({300, 100}); }), HasSubstr("open it again"));
  EXPECT_THAT(error_of([&] { (void)terrain.store()->index(Layer::normal); }),
              HasSubstr("another version"));
}

TEST_F(TileSources, AnArchiveInBytesPassesOnAFailedReadAndRecovers) {
  const FileBytes whole = file_bytes(archive());
  bool ejected = false;
  const auto read = [&](uint64_t offset, std::span<uint8_t> into) {
    if (ejected) throw std::runtime_error("the disc was ejected");
    whole.read(offset, into);
  };
  const Terrain terrain = Terrain::open(archive_source({"disc", whole.size, read}));
  ejected = true;
  EXPECT_THAT(error_of([&] { (void)terrain.height({600, 100}); }), HasSubstr("ejected"));
  ejected = false;
  expect_same_ground(terrain, Terrain::open(archive()));
}

TEST_F(TileSources, WhatIsNoArchiveOrLiesOutsideAPackIsRefused) {
  const uint64_t size = std::filesystem::file_size(archive());
  for (const uint64_t kept : {uint64_t{0}, uint64_t{71}, uint64_t{100}, size / 2}) {
    EXPECT_THAT(
        error_of([&] { (void)Terrain::open(archive_source(file_bytes(archive(), 0, kept))); }),
        HasSubstr("a.talus: "));
  }
  EXPECT_THAT(error_of([&] { (void)file_bytes(archive(), 1, size); }), HasSubstr("from offset 1"));
  EXPECT_THAT(error_of([] { (void)pack_source(memory_bytes(Bytes(9)), {{"a", {~0ULL, 2}}}); }),
              HasSubstr("has 9 bytes"));
}

TEST_F(TileSources, ACesiumFolderIsReadFromItsListOfTiles) {
  MeshPlan plan{.frame = Frame::globe,
                .height = [](glm::dvec2 p) { return 900 + 700 * std::sin(40 * p.x + 25 * p.y); }};
  for (int i = 0; i < 100; ++i) plan.tiles.push_back({11, 2160 + i % 10, 1560 + i / 10});
  write_mesh_terrain(folder / "g.talus", plan);
  const Terrain wanted = Terrain::open(folder / "g.talus");
  LayerJson layer = describe_layer(wanted.table(), wanted.index());
  layer.scheme = "slippyMap";
  layer.heights_were_kept = false;
  const std::string text = encode_layer_json(layer);
  source->files = {{"layer.json", gzip(bytes_of(text))}};
  for (const TileEntry& entry : wanted.index()) {
    const auto [level, x, y] = entry.key;
    const Bytes tile = wanted.store()->read(Layer::mesh, entry.key).value();
    source->files[to_string({level, x, (1 << level) - 1 - y}) + ".terrain"] =
        x % 2 == 0 ? gzip(tile) : tile;
  }
  const Terrain given = Terrain::open(source);
  ASSERT_EQ(given.index().size(), wanted.index().size());
  EXPECT_EQ(given.table().vertical_datum, "ellipsoid");
  Dice dice(1);
  for (int i = 0; i < 20; ++i) {
    const glm::dvec2 point = dice.in({{9.9, 47.2}, {10.6, 47.9}});
    ASSERT_EQ(given.height(point), wanted.height(point));
    const Ray down{to_ecef({point, 9000}), to_ecef({point, 0}) - to_ecef({point, 9000})};
    EXPECT_NEAR(given.ray_cast(down).value().ground.z, wanted.height(point).value(), 0.01);
  }

  layer.version += "1";
  source->files["layer.json"] = gzip(bytes_of(encode_layer_json(layer)));
  EXPECT_THAT(error_of([&] { (void)given.store()->read_mesh({0, 0, 0}); }), HasSubstr("replaced"));

  layer.available.resize(20, {{0, 0, 1 << 20, 1 << 19}});
  source->files["layer.json"] = gzip(bytes_of(encode_layer_json(layer)));
  EXPECT_THAT(error_of([&] { (void)Terrain::open(source); }), HasSubstr("too many tiles"));
}

}  // namespace
}  // namespace talus::testing
