// A polygon's shadow volume.
#include "frame.glsl"

#ifdef VERTEX
layout(location = 0) in vec3 in_position;
uniform vec3 origin;

void main() { gl_Position = frame.clip_from_position * vec4(origin + in_position, 1); }

#else
uniform vec4 paint;
layout(location = 0) out vec4 out_albedo;

void main() { out_albedo = paint; }
#endif
