#include "talus/serve/server.h"

#include <httplib.h>

#include <thread>

#include "support/fixtures.h"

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
        httplib::Client client("127.0.0.1", server->port());
        client.set_keep_alive(true);
        for (int i = 0; i < 50; ++i) {
          const httplib::Result result = client.Get(i % 2 == 0 ? "/tileset.json" : "/0/0/0.glb");
          ASSERT_TRUE(result);
          EXPECT_THAT(result->body,
                      ::testing::EndsWith(i % 2 == 0 ? tileset : std::string(5000, 'x')));
        }
      });
    }
    for (int version = 1; version <= 20; ++version) publish(version);
  }

  httplib::Client client("127.0.0.1", server->port());
  client.set_keep_alive(true);
  EXPECT_EQ(client.Get("/tileset.json")->body.size(), 20 + tileset.size());
  server.reset();
}

}  // namespace
}  // namespace talus
