#include "inputs/crs/crs_options.h"

#include "inputs/files/recording.h"

namespace talus {

void read_crs_files(const OptionTable& table) {
  for (const Option& option : table.options()) {
    if (option.traits.means == Meaning::crs)
      option.set(read_crs_option(std::get<std::string>(option.get())));
  }
}

}  // namespace talus
