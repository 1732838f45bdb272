#include "command.h"

int main(int argc, char** argv) { return talus::cli::run_program(argc, argv); }
