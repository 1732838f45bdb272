// Textures the ground: up to three layers at a pixel, each projected along up to three axes.
#include "frame.glsl"
#include "surface.glsl"

#ifdef FRAGMENT
// LayerUniforms in draw/ground_textures.cpp mirrors this.
struct Layer {
  vec3 tint;  float map;        // Which image of colour_maps and normal_maps.
  vec3 eye;   float frequency;  // The eye in repeats of the texture; repeats for each metre.
  float bump;
  float largest_scale;          // From afar the texture grows 4 times, up to this many times over.
  float variation;              // How much its colour drifts over the land.
  float water;
};
layout(std140, binding = 1) uniform Layers { Layer layers[256]; };
layout(binding = 1) uniform sampler2DArray colour_maps;
layout(binding = 2) uniform sampler2DArray normal_maps;

// The three heaviest layers, heaviest first.
struct Blend {
  ivec3 layer;
  vec3 weight;
};

void offer(inout Blend blend, int layer, float weight) {
  bvec3 beats = greaterThan(vec3(weight), blend.weight);
  bvec3 pushed = bvec3(false, beats.xy);
  blend.layer = mix(mix(blend.layer, ivec3(layer), beats), blend.layer.xxy, pushed);
  blend.weight = mix(mix(blend.weight, vec3(weight), beats), blend.weight.xxy, pushed);
}

void offer_four(inout Blend blend, int first, vec4 weights) {
  for (int i = 0; i < 4; ++i) offer(blend, first + i, weights[i]);
}

// Noise from about -0.5 to 0.5, in features of hundreds of metres and of tens.
struct Variation {
  vec4 broad;
  vec4 fine;
};

// The metres of ground across a pixel, between its short way and its long way.
float footprint_at(vec3 position, vec3 normal) {
  float away = length(position);
  return away * frame.pixel_angle * clamp(0.35 * away / abs(dot(position, normal)), 1.0, 6.0);
}

Variation variation_at(vec3 position, float footprint) {
  vec3 p = on_ground(position);
  vec2 uv = p.xy + 0.5 * p.z;  // Height counts, or cliffs would be streaked.
  float lod = floor(log2(footprint));  // One mipmap is half the work of two, and as good for noise.
  return Variation(textureLod(noise_map, uv / 4096.0, lod - 4.0) - 0.5,
                   textureLod(noise_map, uv.yx / 256.0, lod) - 0.5);
}

// The default layers of ground_looks.cpp, for ground that is not painted.
uniform vec4 shape_heights;  // The shore, the tree line, the snow line, and their softness.
Blend blend_by_shape(float height, float upright, Variation noise) {
  float wander = 2.5 * noise.broad.r + noise.fine.r;
  float slope = degrees(acos(saturate(upright))) + 7.0 * noise.fine.g + 5.0 * noise.broad.b;
  vec2 above = smoothstep(-1.0, 1.0, (height - shape_heights.yz) / shape_heights.w + 2.5 * wander);
  float water = step(height, shape_heights.x);
  float rock = smoothstep(47.0, 72.0, slope + 22.0 * above.x);
  float snow = above.y * smoothstep(52.0, 36.0, slope);
  float forest = (1.0 - above.x) * smoothstep(2.0, 16.0, slope + 45.0 * noise.broad.g);
  float gravel = above.x * smoothstep(24.0, 48.0, slope);
  vec4 cover = vec4((1.0 - forest) * (1.0 - gravel), forest, gravel, 0) * (1.0 - rock);

  Blend blend = Blend(ivec3(0), vec3(0));
  offer_four(blend, 0, vec4(cover.xyz, rock) * (1.0 - snow) * (1.0 - water));
  offer(blend, 4, snow * (1.0 - water));
  offer(blend, 5, water);
  return blend;
}

struct Texel {
  vec4 colour;  // Its height is in alpha.
  vec2 tilt;
};

// One projection of a layer. Far ground reads it larger, so that detail never averages away and no
// grid of repeats shows.
Texel read_layer(Layer layer, vec2 uv, float footprint) {
  float repeats_per_pixel = footprint * layer.frequency;
  float lod = log2(repeats_per_pixel * float(textureSize(colour_maps, 0).x)) - 0.4;
  float scale = clamp(0.5 * log2(repeats_per_pixel * 120.0), 0.0, layer.largest_scale);
  float octave = floor(scale + 0.28);
  float weight = 1.0 - smoothstep(0.28, 0.72, scale - octave);
  Texel sum = Texel(vec4(0.5), vec2(0));  // Roots of the weights keep the contrast even.
  do {
    vec3 at = vec3(uv * exp2(-2.0 * octave), layer.map);
    sum.colour += sqrt(weight) * (textureLod(colour_maps, at, lod - 2.0 * octave) - 0.5);
    sum.tilt += sqrt(weight) * (textureLod(normal_maps, at, round(lod) - 2.0 * octave).xy * 2.0 - 1.0);
    weight = 1.0 - weight;
  } while (++octave < scale + 0.72);
  return sum;
}

// Projects a layer from above, and on cliffs from the sides. Detail tilts the normal along the
// surface's own tangents: added in world axes, it would turn every slope towards the sky.
void project_layer(Layer layer, vec3 p, vec3 normal, float footprint, out vec4 colour,
                   out vec3 tilt) {
  vec3 shares = normal * normal * vec3(1, 1, 1.5);
  shares = max(shares - 0.7 * max(shares.x, max(shares.y, shares.z)), 0.0);
  shares /= shares.x + shares.y + shares.z;
  vec3 q = p * layer.frequency + layer.eye;
  colour = vec4(0);
  tilt = vec3(0);
  do {
    vec3 axis = shares.z > 0.0 ? vec3(0, 0, 1) : shares.y > 0.0 ? vec3(0, 1, 0) : vec3(1, 0, 0);
    vec3 u = vec3(1.0 - axis.x, axis.x, 0), v = vec3(0, axis.z, 1.0 - axis.z);
    Texel texel = read_layer(layer, vec2(dot(q, u), dot(q, v)), footprint);
    vec3 tangent = normalize(u - normal * dot(normal, u));
    vec3 bitangent = cross(normal, tangent);
    bitangent *= sign(dot(bitangent, v));
    colour += dot(shares, axis) * texel.colour;
    tilt += dot(shares, axis) * (texel.tilt.x * tangent + texel.tilt.y * bitangent);
    shares *= 1.0 - axis;
  } while (shares.x + shares.y > 0.0);
}

void write_ground(vec3 position, vec3 world_normal, Blend blend, Variation noise, float footprint) {
  mat3 to_ground = mat3(frame.ground_from_world);
  vec3 p = to_ground * position, normal = to_ground * world_normal;

  vec3 drift = (noise.broad.b + 0.7 * noise.fine.a) * vec3(0.6, 0.6, 0.55) +
               (noise.broad.a + 0.6 * noise.fine.b) * vec3(0.45, 0.22, -0.05);
  vec4 sum = vec4(0);
  vec3 tilt_sum = vec3(0);
  float total = 1e-9;
  blend.weight = max(blend.weight / max(blend.weight.x, 1e-9) - 0.14, 0.0);
  do {
    Layer layer = layers[blend.layer.x];
    vec4 colour;
    vec3 tilt;
    project_layer(layer, p, normal, footprint, colour, tilt);
    // Where layers meet, the high points of each show through the other.
    float weight = blend.weight.x * square(square(max(colour.a, 0.1)));
    vec3 albedo = colour.rgb * colour.rgb * layer.tint * max(1.0 + layer.variation * drift, 0.2);
    sum += weight * vec4(albedo, layer.water);
    tilt_sum += weight * layer.bump * tilt;
    total += weight;
    blend = Blend(blend.layer.yzx, vec3(blend.weight.yz, 0));
  } while (blend.weight.x > 0.0);
  sum /= total;

  normal = mix(normal, to_ground * frame.up, 0.8 * sum.a);  // Water lies level.
  normal = normalize(normal + tilt_sum * frame.detail / total);
  write_surface(sum.rgb, normal * to_ground, sum.a, 0.0);
}
#endif
