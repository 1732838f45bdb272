#include "verify/source_error.h"

#include <fmt/core.h>

namespace talus::checks {

void Breaches::add(glm::dvec2 position, double error, double bound) {
  ++count_;
  if (error <= error_) return;
  position_ = position;
  error_ = error;
  bound_ = bound;
}

void Breaches::report() const {
  if (count_ == 0) return;
  std::string detail = fmt::format("at {:.10g}, {:.10g}", position_.x, position_.y);
  if (std::isfinite(error_))
    detail = fmt::format("{:.4f} m, not {:.4f} m, {}", error_, bound_, detail);
  faults_.add(kind_, key_, detail, count_);
}

}  // namespace talus::checks
