#pragma once

#include <glm/fwd.hpp>
#include <string>

#include "viewer/gl/objects.h"

namespace talus::viewer::gl {

/// A shader program made from one file of src/viewer/shaders, which holds both stages under
/// `#ifdef VERTEX` and `#ifdef FRAGMENT`, and may `#include` its neighbours.
///
/// The files are read from the folder $TALUS_SHADERS if that is set, so that they can be changed
/// without building.
class Program : public Object {
 public:
  /// `defines` is GLSL to put before the file. Throws an Error with the driver's log.
  explicit Program(const std::string& file, const std::string& defines = {});

  void use() const { glUseProgram(id()); }

  /// Each sets a uniform, if the program has one of that name.
  void set(const char* name, int value) const;
  void set(const char* name, float value) const;
  void set(const char* name, const glm::ivec2& value) const;
  void set(const char* name, const glm::vec2& value) const;
  void set(const char* name, const glm::vec3& value) const;
  void set(const char* name, const glm::vec4& value) const;
  void set(const char* name, const glm::mat4& value) const;

  /// Runs the fragment shader over the whole viewport. The file must include screen.glsl.
  void fill_viewport() const;

 private:
  [[nodiscard]] GLint location(const char* name) const { return glGetUniformLocation(id(), name); }

  VertexArray no_inputs_;
};

}  // namespace talus::viewer::gl
