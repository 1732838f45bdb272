#pragma once

#include <initializer_list>

namespace talus {

/// A default error bound: the largest of 1, 2 and 5 times a power of ten that is at most about
/// `metres`, from 1 cm to 5 km.
[[nodiscard]] inline double round_bound(double metres) {
  int centimetres = 1;
  for (int decade = 1; decade <= 100'000; decade *= 10) {
    for (const int factor : {1, 2, 5}) {
      if (factor * decade <= metres * 100.5) centimetres = factor * decade;
    }
  }
  return centimetres / 100.0;
}

}  // namespace talus
