#include "talus/http/http_source.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>

#include "store/fetching.h"
#include "store/source_store.h"
#include "support/fixtures.h"

// What servers answer is tested through the program, in tests/cli/test_urls.py.
namespace talus::testing {
namespace {

using ::testing::HasSubstr;

/// Listens on loopback, and answers nothing.
class SilentServer : public ::testing::Test {
 protected:
  void SetUp() override {
    setenv("no_proxy", "*", 1);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* any = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const timeval patience{.tv_sec = 30};
    ASSERT_EQ(setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    ASSERT_EQ(bind(listener, any, size), 0);
    ASSERT_EQ(listen(listener, 16), 0);
    ASSERT_EQ(getsockname(listener, any, &size), 0);
    host = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  }
  void TearDown() override {
    for (const int connection : connections) close(connection);
    close(listener);
  }

  std::string next_request() {
    connections.push_back(accept(listener, nullptr, nullptr));
    std::string text;
    for (char letter = 0; !text.ends_with("\r\n\r\n") && read(connections.back(), &letter, 1) == 1;)
      text += letter;
    return text;
  }

  int listener = socket(AF_INET, SOCK_STREAM, 0);
  std::vector<int> connections;
  std::string host;
};

TEST_F(SilentServer, ARequestTimesOutAndItsMessageHasNoCredentials) {
  const std::string url = "http://me:secret@" + host + "/valley?token=secret";
  EXPECT_EQ(error_of([&] { (void)open_source_store(http_source(url, {.timeout = 0.05})); }),
            "http://" + host +
                "/valley: terrain.bin cannot be read: the server sent nothing for 0.05 s.");
  EXPECT_EQ(error_of([&] { (void)http_bytes(url, {.timeout = 0.05}); }),
            "http://" + host + "/valley: cannot be read: the server sent nothing for 0.05 s.");
}

TEST_F(SilentServer, RequestsAreUnderWayTogetherAndFailWhenTheSourceGoes) {
  auto source = http_source("http://" + host + "/a b?key=1#view",
                            {.timeout = 600, .authorization = "Bearer pass"});
  std::vector<std::shared_ptr<detail::Fetch>> fetches;
  for (const std::string file : {"1.bin", "2.bin", "3.bin"}) {
    source->fetch(file, FetchReply(fetches.emplace_back(std::make_shared<detail::Fetch>())));
    const std::string request = next_request();
    EXPECT_THAT(request, HasSubstr("GET /a%20b/" + file + "?key=1 HTTP"));
    EXPECT_THAT(request, HasSubstr("Authorization: Bearer pass\r\n"));
  }
  EXPECT_FALSE(fetches[0]->answered());
  source.reset();
  for (const auto& fetch : fetches) EXPECT_TRUE(fetch->answered() && fetch->failure);
}

TEST_F(SilentServer, BadAddressesAndOptionsAreRefused) {
  const auto error_with = [](const std::string& url, const HttpOptions& options = {}) {
    return error_of([&] { (void)http_source(url, options); });
  };
  const TempFolder folder;
  EXPECT_THAT(error_with("file://" + folder.path().string()), HasSubstr("must start with http"));
  EXPECT_THAT(error_with("http://" + host + "x/"), HasSubstr("not valid"));
  EXPECT_THAT(error_with("http://" + host + "/a.talus"), HasSubstr("archive_source"));
  EXPECT_THAT(error_with("http://" + host, {.timeout = 0}), HasSubstr("above 0"));
  EXPECT_THAT(error_with("http://" + host, {.authorization = "a\r\nB: c"}), HasSubstr("one line"));
}

}  // namespace
}  // namespace talus::testing
