#pragma once

namespace talus {

/// A triangle's material, from those of its corners: the one that two share, else the first's.
[[nodiscard]] inline int commonest(int a, int b, int c) { return b == c ? b : a; }

}  // namespace talus
