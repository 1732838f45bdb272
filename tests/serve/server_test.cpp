#include "talus/serve/server.h"

#include <thread>

#include "client.h"
#include "support/fixtures.h"
#include "support/heightfield.h"

namespace talus {
namespace {

// Mostly for the sanitizers. tests/cli/test_serve.py checks the protocol.
TEST(Server, AnswersManyThreadsWhileItsTerrainIsReplacedAndStopsWithClientsOpen) {
  const testing::TempFolder folder;
  const std::string tileset = R"({"root":{"content":{"uri":"0/0/0.glb"}}})";
  const auto publish = [&](int version) {
    std::filesystem::rename(folder.write("next", std::string(version, ' ') + tileset),
                            folder / "tileset.json");
  };
  publish(0);
  folder.write("0/0/0.glb", std::string(5000, 'x'));
  auto server =
      std::make_unique<Server>(folder.path(), ServeOptions{.port = 0, .cache_bytes = 5500});
  {
    std::vector<std::jthread> clients(4);
    for (std::jthread& thread : clients) {
      thread = std::jthread([&] {
        testing::Client client(server->port());
        for (int i = 0; i < 50; ++i) {
          EXPECT_THAT(client.get(i % 2 == 0 ? "/tileset.json" : "/0/0/0.glb").body,
                      ::testing::EndsWith(i % 2 == 0 ? tileset : std::string(5000, 'x')));
        }
      });
    }
    for (int version = 1; version <= 20; ++version) publish(version);
  }

  testing::Client client(server->port());
  EXPECT_EQ(client.get("/tileset.json").body.size(), 20 + tileset.size());
  server.reset();
  EXPECT_TRUE(client.has_ended());
}

TEST(Server, MakesTheSameTileOnSeveralThreadsAtOnce) {
  const testing::TempFolder folder;
  testing::write_heightfield(
      folder / "a.talus", Grid<float>(300, 300, 120),
      {.south_west = {500'000, 5'200'000}, .spacing = {1000, 1000}, .crs = "EPSG:32633"});
  const Server server(folder / "a.talus", {.port = 0, .cache_bytes = 0});
  std::vector<testing::Client::Answer> answers(4);
  {
    std::vector<std::jthread> clients;
    clients.reserve(answers.size());
    for (testing::Client::Answer& answer : answers) {
      clients.emplace_back(
          [&] { answer = testing::Client(server.port()).get("/terrain-rgb/5/17/11.png"); });
    }
  }
  for (const testing::Client::Answer& answer : answers) {
    EXPECT_EQ(answer.status, 200);
    EXPECT_EQ(answer.body, answers.front().body);
  }
}

}  // namespace
}  // namespace talus
