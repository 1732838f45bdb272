#include "viewer/gl/objects.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/fail.h"

namespace talus::viewer::gl {
namespace {

void set_capability(GLenum capability, bool on) { (on ? glEnable : glDisable)(capability); }

void attach(GLuint framebuffer, GLenum point, const Texture& texture, int layer) {
  if (texture.shape().layers > 0) {
    glNamedFramebufferTextureLayer(framebuffer, point, texture.id(), 0, layer);
  } else {
    glNamedFramebufferTexture(framebuffer, point, texture.id(), 0);
  }
  glViewport(0, 0, texture.shape().size.x, texture.shape().size.y);
}

/// The binding point is named after the first input, which keeps several buffers apart.
GLuint describe_inputs(GLuint array, const Buffer& buffer, size_t stride,
                       std::initializer_list<Attribute> inputs) {
  const GLuint binding = inputs.begin()->location;
  glVertexArrayVertexBuffer(array, binding, buffer.id(), 0, static_cast<GLsizei>(stride));
  for (const Attribute& input : inputs) {
    const auto offset = static_cast<GLuint>(input.offset);
    glEnableVertexArrayAttrib(array, input.location);
    glVertexArrayAttribBinding(array, input.location, binding);
    if (input.read == Attribute::Read::as_integer) {
      glVertexArrayAttribIFormat(array, input.location, input.components, input.type, offset);
    } else {
      glVertexArrayAttribFormat(array, input.location, input.components, input.type,
                                input.read == Attribute::Read::normalised, offset);
    }
  }
  return binding;
}

}  // namespace

Buffer::Buffer() : Object([](GLuint id) { glDeleteBuffers(1, &id); }) {
  glCreateBuffers(1, id_to_create());
}

void Buffer::assign_bytes(const void* bytes, size_t size, GLenum usage) {
  glNamedBufferData(id(), static_cast<GLsizeiptr>(size), bytes, usage);
}

Texture::Texture(const TextureShape& shape)
    : Object([](GLuint id) { glDeleteTextures(1, &id); }), shape_(shape) {
  glCreateTextures(shape.layers > 0 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, 1, id_to_create());
  const auto longest = static_cast<unsigned>(std::max(shape.size.x, shape.size.y));
  const int levels = shape.mipmaps ? static_cast<int>(std::bit_width(longest)) : 1;
  if (shape.layers > 0) {
    glTextureStorage3D(id(), levels, shape.format, shape.size.x, shape.size.y, shape.layers);
  } else {
    glTextureStorage2D(id(), levels, shape.format, shape.size.x, shape.size.y);
  }
  GLint made = GL_FALSE;
  glGetTextureParameteriv(id(), GL_TEXTURE_IMMUTABLE_FORMAT, &made);
  if (made == GL_FALSE) {
    fail("the graphics driver cannot hold {} images of {} x {}. Try a smaller --size or --cache.",
         std::max(shape.layers, 1), shape.size.x, shape.size.y);
  }
  const auto set = [&](GLenum name, GLenum value) {
    glTextureParameteri(id(), name, static_cast<GLint>(value));
  };
  set(GL_TEXTURE_MIN_FILTER, shape.mipmaps ? GL_LINEAR_MIPMAP_LINEAR : shape.filter);
  set(GL_TEXTURE_MAG_FILTER, shape.filter);
  set(GL_TEXTURE_WRAP_S, shape.wrap);
  set(GL_TEXTURE_WRAP_T, shape.wrap);
}

void Texture::upload(GLenum channels, GLenum type, const void* texels, int layer) {
  const glm::ivec2 size = shape_.size;
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  if (shape_.layers > 0) {
    glTextureSubImage3D(id(), 0, 0, 0, layer, size.x, size.y, 1, channels, type, texels);
  } else {
    glTextureSubImage2D(id(), 0, 0, 0, size.x, size.y, channels, type, texels);
  }
}

Framebuffer::Framebuffer() : Object([](GLuint id) { glDeleteFramebuffers(1, &id); }) {
  glCreateFramebuffers(1, id_to_create());
}

void Framebuffer::draw_to(std::initializer_list<const Texture*> colours, const Texture* depth,
                          int layer) {
  constexpr std::array<GLenum, 2> points{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
  GLsizei count = 0;
  for (const Texture* colour : colours) attach(id(), points.at(count++), *colour, layer);
  glNamedFramebufferDrawBuffers(id(), count, points.data());
  if (depth != nullptr) {
    const bool stencil = depth->shape().format == GL_DEPTH32F_STENCIL8;
    attach(id(), stencil ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT, *depth, layer);
  }
  glBindFramebuffer(GL_FRAMEBUFFER, id());
}

VertexArray::VertexArray() : Object([](GLuint id) { glDeleteVertexArrays(1, &id); }) {
  glCreateVertexArrays(1, id_to_create());
}

void VertexArray::read_vertices(const Buffer& buffer, size_t stride,
                                std::initializer_list<Attribute> inputs) {
  describe_inputs(id(), buffer, stride, inputs);
}

void VertexArray::read_instances(const Buffer& buffer, size_t stride,
                                 std::initializer_list<Attribute> inputs) {
  glVertexArrayBindingDivisor(id(), describe_inputs(id(), buffer, stride, inputs), 1);
}

Switch::Switch(GLenum capability, bool on)
    : capability_(capability), was_on_(glIsEnabled(capability) == GL_TRUE) {
  set_capability(capability, on);
}

Switch::~Switch() { set_capability(capability_, was_on_); }

}  // namespace talus::viewer::gl
