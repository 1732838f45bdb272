#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "command.h"
#include "talus/serve/server.h"

namespace talus::cli {
namespace {

std::atomic<bool> serving = true;

int serve_until_stopped(const std::filesystem::path& terrain, ServeOptions options, bool quiet) {
  options.log = [quiet](std::string_view line) {
    if (!quiet || !line.starts_with("note: ")) fmt::print(stderr, "{}\n", line);
  };
  for (const int stop : {SIGINT, SIGTERM}) {
    std::signal(stop, [](int signal) {
      serving = false;
      std::signal(signal, SIG_DFL);
    });
  }
  const Server server(terrain, options);
  fmt::print("{}\n", server.url());
  flush_standard_output();
  if (!quiet)
    fmt::print(stderr, "Serving {}. Open that address in a browser; Ctrl-C stops.\n",
               terrain.string());
  while (serving) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return 0;
}

void define_serve(Command& command) {
  auto& terrain = command.argument<std::filesystem::path>(
      "TERRAIN", "An archive, a Cesium or 3D Tiles folder, or a Terrain-RGB export");
  auto& options = command.options_of<ServeOptions>();
  auto& quiet = command.state<bool>();
  command.table().add("quiet", quiet, "", "Print only the address, warnings and errors");
  command.on_run([&] { return serve_until_stopped(terrain, options, quiet); });
}

const Registration serve_command("serve", "Serve a terrain and a page to look at it", define_serve);

}  // namespace
}  // namespace talus::cli
