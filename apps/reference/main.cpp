// Writes the files that follow from the commands' tables of options.

#include <cstdio>
#include <filesystem>

#include "core/files.h"
#include "pages.h"

int main(int argc, char** argv) try {
  using namespace talus;
  const std::filesystem::path folder = argc > 1 ? argv[1] : ".";
  const cli::Commands commands = cli::all_commands();
  write_file(folder / "talus.1", bytes_of(cli::manual_page(commands)));
  write_file(folder / "talus.bash", bytes_of(cli::bash_completion(commands)));
  write_file(folder / "commands.md", bytes_of(cli::commands_page(commands)));
  write_file(folder / "recipe-options.md", bytes_of(cli::recipe_options_page(commands)));
  write_file(folder / "_options.py", bytes_of(cli::python_options(commands)));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
