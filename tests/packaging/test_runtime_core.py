"""A game with its own I/O, on a machine that has neither SQLite nor libcurl."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"

GAME = """
#include <talus/runtime/terrain.h>
#include <talus/runtime/tile_source.h>

#include <cstdio>
#include <fstream>
#include <utility>

struct GameIo {
  using Done = std::function<void(std::optional<std::vector<uint8_t>>)>;
  void read(const std::string& name, Done done) { asked.emplace_back(name, done); }
  bool on_main_thread() const { return true; }
  void pump() {
    for (const auto& [name, done] : std::exchange(asked, {})) {
      std::ifstream file(name, std::ios::binary);
      file ? done(std::vector<uint8_t>(std::istreambuf_iterator(file), {})) : done({});
    }
  }
  std::vector<std::pair<std::string, Done>> asked;
};
%s
int main() {
  GameIo io;
  const auto valley = talus::Terrain::open(std::make_shared<GameFiles>(io));
  const glm::dvec3 middle = valley.bounds().centre();
  std::printf("%%.3f,%%.3f,%%.3f", middle.x, middle.y, *valley.height(middle));
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(game CXX)
set(CMAKE_DISABLE_FIND_PACKAGE_SQLite3 ON)
%s
if(TARGET PkgConfig::curl OR TARGET talus::runtime)
  message(FATAL_ERROR "more than the core was loaded")
endif()
add_executable(game game.cpp)
target_link_libraries(game PRIVATE talus::runtime_core)
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure(folder, finding, *options):
    guide = (ROOT / "docs/guides/tile-sources.md").read_text()
    (folder / "game.cpp").write_text(GAME % re.search(r"```cpp\n(class .*?)```", guide, re.S)[1])
    (folder / "CMakeLists.txt").write_text(PROJECT % finding)
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *options)


def test_the_guides_source_works_with_the_installed_core(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    finding = "find_package(talus REQUIRED COMPONENTS runtime_core)"
    configure(tmp_path, finding, f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}")
    run("cmake", "--build", tmp_path / "build")
    talus = BUILD / "talus"
    run(talus, "sample", "dem.tif", "--size", 100, cwd=tmp_path)
    run(talus, "bake", "dem.tif", "-o", "valley.talus", cwd=tmp_path)
    run(talus, "export", "valley.talus", "--to", "runtime", "-o", "valley", cwd=tmp_path)

    row = run(tmp_path / "build/game", cwd=tmp_path)
    answer = run(talus, "query", "valley.talus", input=f"x,y,mine\n{row}\n", cwd=tmp_path)
    mine, theirs = map(float, answer.splitlines()[1].split(",")[2:])
    assert abs(mine - theirs) < 0.002
    assert not re.search("sqlite|curl", run("ldd", tmp_path / "build/game"))


def test_a_project_that_fetches_talus_needs_no_sqlite(tmp_path):
    finding = f"""
        include(FetchContent)
        FetchContent_Declare(talus SOURCE_DIR "{ROOT}")
        FetchContent_MakeAvailable(talus)
    """
    configure(tmp_path, finding)
    commands = run("ninja", "-C", tmp_path / "build", "-t", "commands", "game")
    assert "libtalus_runtime_core.a" in commands
    assert not re.search("libsqlite|lsqlite|libcurl|lcurl", commands)
