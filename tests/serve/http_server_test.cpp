#include "serve/http_server.h"

#include <gmock/gmock.h>

#include <deque>
#include <future>
#include <latch>
#include <thread>

#include "client.h"

namespace talus {
namespace {

using testing::Client;

SharedReply name_as_file(const FileRequest& request) {
  return file_reply("a.png", Bytes(request.name.begin(), request.name.end()), false);
}

HttpServer server_of(HttpServer::Handler handler, ConnectionLimits limits = {}) {
  return {"127.0.0.1", 0, Origins({}, "127.0.0.1"), std::move(handler), limits};
}

std::string header_lines(int count, size_t size_of_each) {
  std::string lines;
  for (int i = 0; i < count; ++i) lines.append("X: ").append(size_of_each - 5, 'x').append("\r\n");
  return lines;
}

TEST(HttpServer, DecodesThePathOnceAndKeepsAllOfIt) {
  const HttpServer server = server_of(name_as_file);
  Client client(server.port());
  EXPECT_EQ(client.get("/a%20b+c%2541?d=e").body, "a b+c%41");
  EXPECT_EQ(client.get("/a%00b").body, std::string("a\0b", 3));
  EXPECT_EQ(client.get("a").status, 400);
}

TEST(HttpServer, SendsNoBodyForAFileThatTheClientHolds) {
  const HttpServer server = server_of(name_as_file);
  Client client(server.port());
  EXPECT_EQ(client.get("/first", "If-None-Match: *\r\n").status, 304);
  const Client::Answer next = client.get("/second");
  EXPECT_THAT(next.head, ::testing::StartsWith("HTTP/1.1 200"));
  EXPECT_EQ(next.body, "second");
}

TEST(HttpServer, TakesRequestsUpToItsLimitsAndClosesOnLongerOnes) {
  const HttpServer server = server_of(name_as_file);
  const std::string cookie = "Cookie: a=" + std::string(8000, 'x') + "\r\n";
  EXPECT_EQ(Client(server.port()).get("/" + std::string(8000, 'x'), cookie).status, 200);
  EXPECT_EQ(Client(server.port()).get("/", header_lines(4, 8150)).status, 200);
  for (const auto& [path, headers] :
       std::vector<std::pair<std::string, std::string>>{{"/?" + std::string(8300, 'x'), ""},
                                                        {"/", header_lines(1, 8300)},
                                                        {"/", header_lines(5, 6600)}}) {
    Client client(server.port());
    EXPECT_EQ(client.get(path, headers).status, 431);
    EXPECT_TRUE(client.has_ended());
  }
}

TEST(HttpServer, NeverWaitsForABody) {
  const HttpServer server = server_of(name_as_file);
  for (const char* header : {"Content-Length: 99\r\n", "Transfer-Encoding: chunked\r\n"}) {
    Client client(server.port());
    EXPECT_EQ(client.get("/a", header).body, "a");
    EXPECT_TRUE(client.has_ended());
  }
}

TEST(HttpServer, ANewConnectionDisplacesTheOneSilentLongest) {
  const HttpServer server = server_of(name_as_file, {.count = 3});
  Client oldest(server.port());
  Client silent(server.port());
  Client third(server.port());
  // A second answer shows that the server has finished with the first.
  for (Client* client : {&third, &third, &oldest, &oldest}) EXPECT_EQ(client->get("/a").body, "a");
  Client newcomer(server.port());
  EXPECT_TRUE(silent.has_ended());
  for (Client* client : {&oldest, &third, &newcomer}) EXPECT_EQ(client->get("/a").body, "a");
}

TEST(HttpServer, DropsAClientThatIsIdleOrNeverFinishesAsking) {
  const HttpServer server = server_of(name_as_file, {.patience = std::chrono::seconds(1)});
  Client idle(server.port());
  Client trickling(server.port());
  trickling.send("GET /");
  int sent = 0;
  while (sent < 600 && trickling.send("a")) {
    ++sent;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  EXPECT_LT(sent, 600);
  EXPECT_TRUE(idle.has_ended());
}

TEST(HttpServer, DropsAClientThatDoesNotReadItsAnswer) {
  std::promise<void> released;
  const HttpServer server = server_of(
      [&](const FileRequest&) {
        return SharedReply(new Reply{.content_type = "text/plain", .body = Bytes(64 << 20)},
                           [&](const Reply* reply) {
                             delete reply;
                             released.set_value();
                           });
      },
      {.patience = std::chrono::seconds(2)});
  Client client(server.port());
  client.send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
  ASSERT_EQ(released.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
  EXPECT_EQ(client.answer().status, 0);
}

TEST(HttpServer, WaitsForAFileThatTakesLongerThanAClientMay) {
  const HttpServer server = server_of(
      [](const FileRequest& request) {
        std::this_thread::sleep_for(std::chrono::milliseconds(3500));
        return name_as_file(request);
      },
      {.patience = std::chrono::seconds(2)});
  EXPECT_EQ(Client(server.port()).get("/a").body, "a");
}

TEST(HttpServer, MakesAnswersSideBySide) {
  std::latch all_asked(8);
  const HttpServer server = server_of([&](const FileRequest& request) {
    all_asked.arrive_and_wait();
    return name_as_file(request);
  });
  std::deque<Client> clients;
  for (int i = 0; i < 8; ++i)
    clients.emplace_back(server.port()).send("GET /a HTTP/1.1\r\nHost: localhost\r\n\r\n");
  for (Client& client : clients) EXPECT_EQ(client.answer().body, "a");
}

TEST(HttpServer, GivesWholeAnswersOrNoneWhileConnectionsDisplaceEachOther) {
  const HttpServer server = server_of(name_as_file, {.count = 3});
  {
    std::vector<std::jthread> threads(6);
    for (std::jthread& thread : threads) {
      thread = std::jthread([port = server.port()] {
        for (int i = 0; i < 30; ++i) {
          const std::string name = std::to_string(i);
          const Client::Answer answer = Client(port).get("/" + name);
          EXPECT_EQ(answer.body, answer.status == 0 ? "" : name);
        }
      });
    }
  }
  EXPECT_EQ(Client(server.port()).get("/a").body, "a");
}

}  // namespace
}  // namespace talus
