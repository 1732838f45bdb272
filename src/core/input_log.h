#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace talus {

/// Something outside talus that a result depends on.
struct Input {
  enum class Kind : uint8_t {
    /// A file's bytes, or those of every file in a folder.
    file,
    /// The names in a folder that start with the last part of `path`. These are all that a search
    /// for a side file, or for a folder's sources, could have found.
    search,
    /// A server or a database, which must be asked again to know whether it has changed.
    server,
  };

  Kind kind = Kind::file;
  std::string path;

  auto operator<=>(const Input&) const = default;
};

/// An input as it was when it was first opened.
struct InputState {
  /// Text that changes whenever the input does, and sometimes when its bytes stay the same. Empty
  /// if the input is absent.
  std::string stamp;
  uint64_t size = 0;
  /// Its size and time, which a copy on another machine can share.
  std::string dated;
  /// A checksum of the contents, which is the same for copies. It is computed only when needed.
  std::optional<uint64_t> contents;
};

using Inputs = std::map<Input, InputState>;

/// Records which inputs are opened while this object exists, on its own thread and in the parallel
/// loops that the thread starts. Logs nest: an outer log also receives everything that an inner one
/// records.
class InputLog {
 public:
  InputLog();
  InputLog(const InputLog&) = delete;
  InputLog& operator=(const InputLog&) = delete;
  ~InputLog();

  [[nodiscard]] Inputs inputs() const;

  /// Records an input. If it is recorded already, its first state is kept and only `contents` is
  /// updated.
  static void add(const Input& input, const InputState& state);
  /// What this thread's logs know of the input already.
  [[nodiscard]] static std::optional<InputState> find(const Input& input);

  using Names = std::vector<std::string>;
  /// Calls `list` once for each folder, however many searches the outermost log sees there.
  [[nodiscard]] static std::shared_ptr<const Names> names_in(const std::string& folder,
                                                             const std::function<Names()>& list);

  /// The thread's innermost log, or null.
  [[nodiscard]] static InputLog* current();

  /// Makes a worker thread write to the log of the thread that it works for.
  class Loan {
   public:
    explicit Loan(InputLog* log);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

   private:
    InputLog* earlier_;
  };

 private:
  [[nodiscard]] static InputLog* outermost();

  InputLog* outer_;
  mutable std::mutex mutex_;
  Inputs inputs_;
  std::map<std::string, std::shared_ptr<const Names>> listings_;
};

}  // namespace talus
