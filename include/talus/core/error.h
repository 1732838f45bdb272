#pragma once

#include <stdexcept>
#include <string>

namespace talus {

/// What talus throws. The text names the file, the cause and what to do. Passwords and tokens in
/// it are hidden.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& text);
};

/// Thrown when RunOptions::cancelled returns true. Any earlier output is left intact, and repeating
/// the call resumes the work where it stopped.
class Cancelled : public Error {
 public:
  Cancelled() : Error("stopped on request; run the same command again to go on") {}
};

}  // namespace talus
