#include "viewer/gl/program.h"

#include <array>
#include <cstdlib>
#include <glm/mat4x4.hpp>
#include <set>

#include "core/fail.h"
#include "core/files.h"
#include "viewer/gl/embedded_shaders.h"

namespace talus::viewer::gl {
namespace {

std::string shader_text(const std::string& file) {
  if (const char* folder = std::getenv("TALUS_SHADERS")) {
    return std::string(text_of(read_file(std::filesystem::path(folder) / file)));
  }
  const char* text = embedded_shader(file);
  if (text == nullptr) fail("{}: there is no such shader", file);
  return text;
}

/// The file with its includes in place, each one once.
std::string with_includes(const std::string& file, std::set<std::string>& seen) {
  if (!seen.insert(file).second) return {};
  constexpr std::string_view directive = "#include \"";
  std::string text = shader_text(file);
  for (size_t at = text.find(directive); at != std::string::npos; at = text.find(directive, at)) {
    const size_t name = at + directive.size();
    const size_t quote = text.find('"', name);
    if (quote == std::string::npos) fail("{}: an #include has no closing quote", file);
    text.replace(at, quote + 1 - at, with_includes(text.substr(name, quote - name), seen));
  }
  return text;
}

void attach_stage(GLuint program, GLenum stage, const std::string& file, const std::string& body) {
  const std::string text = fmt::format("#version 450 core\n#define {}\n{}",
                                       stage == GL_VERTEX_SHADER ? "VERTEX" : "FRAGMENT", body);
  const char* characters = text.c_str();
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &characters, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);  // It lives on for as long as it is attached.

  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_TRUE) return;
  std::array<char, 2048> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  fail("{}: the graphics driver cannot compile this shader:\n{}", file, log.data());
}

}  // namespace

Program::Program(const std::string& file, const std::string& defines)
    : Object([](GLuint id) { glDeleteProgram(id); }) {
  *id_to_create() = glCreateProgram();
  std::set<std::string> seen;
  const std::string body = defines + "\n" + with_includes(file, seen);
  attach_stage(id(), GL_VERTEX_SHADER, file, body);
  attach_stage(id(), GL_FRAGMENT_SHADER, file, body);
  glLinkProgram(id());

  GLint linked = GL_FALSE;
  glGetProgramiv(id(), GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return;
  std::array<char, 2048> log{};
  glGetProgramInfoLog(id(), log.size(), nullptr, log.data());
  fail("{}: the graphics driver cannot link this shader:\n{}", file, log.data());
}

void Program::set(const char* name, int value) const {
  glProgramUniform1i(id(), location(name), value);
}

void Program::set(const char* name, float value) const {
  glProgramUniform1f(id(), location(name), value);
}

void Program::set(const char* name, const glm::ivec2& value) const {
  glProgramUniform2iv(id(), location(name), 1, &value.x);
}

void Program::set(const char* name, const glm::vec2& value) const {
  glProgramUniform2fv(id(), location(name), 1, &value.x);
}

void Program::set(const char* name, const glm::vec3& value) const {
  glProgramUniform3fv(id(), location(name), 1, &value.x);
}

void Program::set(const char* name, const glm::vec4& value) const {
  glProgramUniform4fv(id(), location(name), 1, &value.x);
}

void Program::set(const char* name, const glm::mat4& value) const {
  glProgramUniformMatrix4fv(id(), location(name), 1, GL_FALSE, &value[0].x);
}

void Program::fill_viewport() const {
  const Switch no_depth_test(GL_DEPTH_TEST, false);
  use();
  no_inputs_.bind();
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace talus::viewer::gl
