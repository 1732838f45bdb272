#include <cstdlib>

#include "command.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Cell after cell asks for the same large blocks, and fresh pages cost a tenth of a cook's time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
  return talus::cli::run_program(argc, argv);
}
