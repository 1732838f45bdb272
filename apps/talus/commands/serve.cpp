#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "page_flags.h"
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
  auto& terrain = command.state<std::filesystem::path>();
  auto& options = command.state<ServeOptions>();
  auto& quiet = command.state<bool>();
  command.option("TERRAIN", "", "An archive, a Cesium or 3D Tiles folder, or a Terrain-RGB export",
                 terrain, Command::Need::required);
  command.option("--port", "N", "The port, or 0 for any free one (default: 8000)", options.port);
  command.option("--host", "H", "The address to listen on (default: 127.0.0.1, this machine only)",
                 options.host);
  command.list("--allow-origin", "ORIGIN",
               "A web site whose pages may read the terrain, or * for all",
               options.allowed_origins);
  add_page_flags(command, options.page, options.geoid);
  command.custom("--cache", "SIZE", "Memory for finished responses (default: 256M)",
                 [&options](const std::string& text) { options.cache_bytes = parse_bytes(text); });
  command.flag("--quiet", "Print only the address, warnings and errors", quiet);
  command.on_run([&] { return serve_until_stopped(terrain, options, quiet); });
}

const Registration serve_command("serve", "Serve a terrain and a page to look at it", define_serve);

}  // namespace
}  // namespace talus::cli
