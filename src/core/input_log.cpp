#include "core/input_log.h"

#include <utility>

namespace talus {
namespace {

thread_local InputLog* innermost_log = nullptr;

}  // namespace

InputLog::InputLog() : outer_(std::exchange(innermost_log, this)) {}

InputLog::~InputLog() { innermost_log = outer_; }

Inputs InputLog::inputs() const {
  const std::scoped_lock lock(mutex_);
  return inputs_;
}

void InputLog::add(const Input& input, const InputState& state) {
  for (InputLog* log = innermost_log; log != nullptr; log = log->outer_) {
    const std::scoped_lock lock(log->mutex_);
    InputState& known = log->inputs_.try_emplace(input, state).first->second;
    if (state.contents && state.stamp == known.stamp) known.contents = state.contents;
  }
}

std::optional<InputState> InputLog::find(const Input& input) {
  const InputLog* log = outermost();
  if (log == nullptr) return std::nullopt;
  const std::scoped_lock lock(log->mutex_);
  const auto found = log->inputs_.find(input);
  return found == log->inputs_.end() ? std::nullopt : std::optional(found->second);
}

std::shared_ptr<const InputLog::Names> InputLog::names_in(const std::string& folder,
                                                          const std::function<Names()>& list) {
  InputLog* log = outermost();
  if (log == nullptr) return std::make_shared<Names>(list());
  const std::scoped_lock lock(log->mutex_);
  std::shared_ptr<const Names>& names = log->listings_[folder];
  if (!names) names = std::make_shared<Names>(list());
  return names;
}

InputLog* InputLog::current() { return innermost_log; }

InputLog* InputLog::outermost() {
  InputLog* log = innermost_log;
  while (log != nullptr && log->outer_ != nullptr) log = log->outer_;
  return log;
}

InputLog::Loan::Loan(InputLog* log) : earlier_(std::exchange(innermost_log, log)) {}

InputLog::Loan::~Loan() { innermost_log = earlier_; }

}  // namespace talus
