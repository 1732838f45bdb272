#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sources/mesh/mesh_input.h"
#include "sources/mesh/mesh_sink.h"

namespace talus {

/// The words of a MaSzyna scenery: in lower case, without comments, and with every include
/// followed and its parameters put in.
class SceneryTokens {
 public:
  explicit SceneryTokens(MeshInput& input);

  /// Moves to the next word. False at the end of the scenery.
  bool next();
  [[nodiscard]] const std::string& word() const { return word_; }
  /// The next word, which must exist. `what` is as in "the texture".
  const std::string& expect(std::string_view what);
  /// The current word as a number.
  [[nodiscard]] double as_number(std::string_view what) const;
  [[nodiscard]] double number(std::string_view what);

  /// Where the current word is.
  [[nodiscard]] SceneryNode place() const;
  /// Throws an Error with that place, the includes that led there, and `message`.
  [[noreturn]] void fail_here(std::string_view message) const;

 private:
  struct OpenFile {
    const MeshInput* input = nullptr;
    std::string_view rest;
    std::vector<std::string> parameters;
    int64_t line = 1;
    /// That of its latest word.
    int64_t word_line = 1;
  };

  void skip_blanks(OpenFile& file) const;
  bool read_word(OpenFile& file);
  void put_parameters(const OpenFile& file);
  MeshInput& open(const std::string& name);
  void include();

  std::string folder_;
  /// By the name that includes give.
  std::map<std::string, std::unique_ptr<MeshInput>> inputs_;
  std::vector<OpenFile> stack_;
  std::string word_;
  std::string parameter_used_;
  bool is_quoted_ = false;
  int64_t includes_ = 0;
  uint64_t repeated_bytes_ = 0;
};

}  // namespace talus
