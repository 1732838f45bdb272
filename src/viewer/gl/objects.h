#pragma once

#include <epoxy/gl.h>

#include <cstddef>
#include <glm/vec2.hpp>
#include <initializer_list>
#include <ranges>
#include <utility>

/// Owners of OpenGL objects. All need a current 4.5 context, from construction to destruction.
namespace talus::viewer::gl {

/// Owns one object's name.
class Object {
 public:
  Object() = default;
  Object(Object&& other) noexcept : id_(std::exchange(other.id_, 0)), destroy_(other.destroy_) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(id_, other.id_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Object() {
    if (id_ != 0) destroy_(id_);
  }

  [[nodiscard]] GLuint id() const { return id_; }

 protected:
  explicit Object(void (*destroy)(GLuint)) : destroy_(destroy) {}
  [[nodiscard]] GLuint* id_to_create() { return &id_; }

 private:
  GLuint id_ = 0;
  void (*destroy_)(GLuint) = nullptr;
};

class Buffer : public Object {
 public:
  Buffer();

  /// Gives the buffer new storage, so draws that still read the old one never stall the caller.
  void assign_bytes(const void* bytes, size_t size, GLenum usage = GL_STATIC_DRAW);
  template <std::ranges::contiguous_range Range>
  void assign(const Range& items, GLenum usage = GL_STATIC_DRAW) {
    assign_bytes(std::data(items), std::size(items) * sizeof(*std::data(items)), usage);
  }
};

struct TextureShape {
  GLenum format = GL_RGBA8;
  glm::ivec2 size{1};
  /// Zero makes a plain 2D texture, and more an array.
  int layers = 0;
  bool mipmaps = false;
  GLenum filter = GL_LINEAR;
  GLenum wrap = GL_CLAMP_TO_EDGE;
};

class Texture : public Object {
 public:
  Texture() = default;
  /// Throws an Error if the driver cannot hold it.
  explicit Texture(const TextureShape& shape);

  [[nodiscard]] const TextureShape& shape() const { return shape_; }
  /// Fills the finest level of the texture, or of one layer of an array, from unpadded rows.
  void upload(GLenum channels, GLenum type, const void* texels, int layer = 0);
  void make_mipmaps() { glGenerateTextureMipmap(id()); }
  void bind(int unit) const { glBindTextureUnit(unit, id()); }

 private:
  TextureShape shape_;
};

class Framebuffer : public Object {
 public:
  Framebuffer();

  /// Attaches the textures, or one layer of each array, and directs drawing to the whole of them.
  void draw_to(std::initializer_list<const Texture*> colours, const Texture* depth = nullptr,
               int layer = 0);
};

/// One input of a vertex shader.
struct Attribute {
  enum class Read : uint8_t { as_float, normalised, as_integer };

  int location = 0;
  int components = 4;
  size_t offset = 0;
  GLenum type = GL_FLOAT;
  Read read = Read::as_float;
};

class VertexArray : public Object {
 public:
  VertexArray();

  void read_vertices(const Buffer& buffer, size_t stride, std::initializer_list<Attribute> inputs);
  /// As read_vertices, but advancing once for each instance.
  void read_instances(const Buffer& buffer, size_t stride, std::initializer_list<Attribute> inputs);
  void read_indices(const Buffer& buffer) { glVertexArrayElementBuffer(id(), buffer.id()); }
  void bind() const { glBindVertexArray(id()); }
};

/// A byte offset into a bound buffer, in the pointer form that draw calls take.
[[nodiscard]] inline const void* buffer_offset(size_t bytes) {
  return reinterpret_cast<const void*>(bytes);  // NOLINT(performance-no-int-to-ptr)
}

/// Turns a capability on or off, and restores it at the end of the scope.
class Switch {
 public:
  Switch(GLenum capability, bool on);
  Switch(const Switch&) = delete;
  Switch& operator=(const Switch&) = delete;
  ~Switch();

 private:
  GLenum capability_;
  bool was_on_;
};

}  // namespace talus::viewer::gl
