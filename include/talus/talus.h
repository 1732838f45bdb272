/* The C API of talus: ground queries, selection and streaming, and every job of the program.
 *
 * No function throws or crashes on a null pointer or a stale handle: each returns a status, and
 * talus_message() then gives the text. Structs that start with `struct_size` may grow in later
 * versions. Set that field to their sizeof and zero the rest; zero always means the default.
 *
 * Points are x and y in metres, or longitude and latitude in degrees on the globe. Rays and views
 * are in metres with z up, or in ECEF on the globe. Text is UTF-8. */
#ifndef TALUS_TALUS_H
#define TALUS_TALUS_H

/* NOLINTBEGIN(readability-identifier-naming) */
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(TALUS_BUILDING_LIBRARY)
#define TALUS_API __declspec(dllexport)
#elif defined(_WIN32)
#define TALUS_API __declspec(dllimport)
#elif defined(__GNUC__)
#define TALUS_API __attribute__((visibility("default")))
#else
#define TALUS_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum talus_status {
  TALUS_OK = 0,
  /* Bad input, a damaged terrain, or an output that cannot be written. */
  TALUS_FAILED = 1,
  /* A null pointer, a stale handle, a wrong struct_size, or an unknown option. */
  TALUS_INVALID_ARGUMENT = 2,
  TALUS_SHORT_BUFFER = 3,
  TALUS_CANCELLED = 4,
  TALUS_OUT_OF_MEMORY = 5
} talus_status;

/* As in "0.1.0". */
TALUS_API const char* talus_version(void);
/* What went wrong in this thread's last call. Valid until its next one. */
TALUS_API const char* talus_message(void);

/* Terrains. They are safe to use from several threads. */

/* Opaque. Zero is never valid, and a closed handle is never used again. */
typedef struct talus_terrain {
  uint64_t id;
} talus_terrain;

typedef enum talus_surface {
  TALUS_SURFACE_ANY = 0,
  TALUS_SURFACE_HEIGHT = 1,
  TALUS_SURFACE_MESH = 2
} talus_surface;

typedef struct talus_terrain_options {
  size_t struct_size;
  /* A talus_surface. By default the heightfield, if there is one. */
  int32_t surface;
  /* Memory for the tiles that queries have read; 512 MiB by default. */
  uint64_t cache_bytes;
  /* world = offset + scale x the terrain's own coordinates. A scale of zero is 1. */
  double offset[3];
  double scale[3];
} talus_terrain_options;

typedef struct talus_terrain_info {
  size_t struct_size;
  int32_t is_globe;
  /* A talus_surface. */
  int32_t surface;
  /* The bounds in the world, with heights. */
  double low[3];
  double high[3];
  size_t material_count;
  /* WKT, or empty. Valid while the terrain is open. */
  const char* crs;
} talus_terrain_info;

typedef struct talus_ground {
  /* NaN where there is no ground. */
  double height;
  /* Unit vectors: x east, y north, z up. */
  double smooth_normal[3];
  double sharp_normal[3];
  /* For talus_terrain_material, or -1 for none. */
  int32_t material;
} talus_ground;

typedef struct talus_ray {
  double origin[3];
  double direction[3];
  /* Metres; zero for no limit. */
  double reach;
} talus_ray;

/* Opens an archive or a Cesium folder. `options` may be null. */
TALUS_API talus_status talus_terrain_open(const char* path, const talus_terrain_options* options,
                                          talus_terrain* terrain);
/* Copies `columns` by `rows` samples, southern row first, with NaN for holes. */
TALUS_API talus_status talus_terrain_from_heights(const float* heights, size_t count,
                                                  int32_t columns, int32_t rows, double spacing,
                                                  const talus_terrain_options* options,
                                                  talus_terrain* terrain);
/* Streams of the terrain go on working. */
TALUS_API talus_status talus_terrain_close(talus_terrain terrain);
TALUS_API talus_status talus_terrain_describe(talus_terrain terrain, talus_terrain_info* info);
/* The name is valid while the terrain is open. */
TALUS_API talus_status talus_terrain_material(talus_terrain terrain, int32_t material,
                                              const char** name);

/* Each takes `count` questions, and room for `capacity` answers. `points` is x, y, x, y and so on.
 * A height or a distance is NaN where there is no ground. */
TALUS_API talus_status talus_terrain_heights(talus_terrain terrain, const double* points,
                                             size_t count, double* heights, size_t capacity);
TALUS_API talus_status talus_terrain_grounds(talus_terrain terrain, const double* points,
                                             size_t count, talus_ground* grounds, size_t capacity);
TALUS_API talus_status talus_terrain_ray_casts(talus_terrain terrain, const talus_ray* rays,
                                               size_t count, double* distances, size_t capacity);

/* Streams: what to draw each frame. Tiles load on a thread of the stream's own. */

typedef struct talus_stream {
  uint64_t id;
} talus_stream;

typedef struct talus_stream_options {
  size_t struct_size;
  /* 192 MiB by default. */
  uint64_t budget_bytes;
  /* 16 by default. */
  int32_t arrivals_per_update;
  /* Quads along a heightfield patch; 32 by default. */
  int32_t patch_quads;
  /* Gives tiles' vectors as (x, z, -y). Views and queries stay z-up. */
  int32_t y_up;
} talus_stream_options;

typedef struct talus_view {
  size_t struct_size;
  double eye[3];
  double forward[3];
  double up[3];
  /* Radians. */
  double fov_y;
  int32_t viewport[2];
  /* Heightfields: 2.5 by default. More gives finer ground. */
  double lod_factor;
  /* Mesh tiles: 3 by default. Less gives finer ground. */
  double pixel_error;
} talus_view;

/* level << 58 | x << 29 | y. */
typedef int64_t talus_tile_key;

/* A tile to upload. Those of a heightfield have the first two arrays, and mesh tiles the rest. */
typedef struct talus_tile {
  talus_tile_key key;
  /* 257 x 257, southern row first: metres above the offset, and normals as four signed bytes. */
  const float* heights;
  const int8_t* normal_map;
  /* Positions and normals are three floats each, and positions are relative to `origin`. */
  double origin[3];
  size_t vertex_count;
  const float* positions;
  const float* normals;
  /* Null if the tile has none. */
  const uint16_t* materials;
  size_t index_count;
  const uint32_t* indices;
} talus_tile;

/* A square of a heightfield to draw, by the formula in talus/runtime/patches.h. Its vertex v is
 * sample first + (v << lod), whose height is texel first_texel + v x texel_step of the tile. */
typedef struct talus_patch {
  talus_tile_key tile;
  int32_t first[2];
  int32_t lod;
  int32_t first_texel[2];
  int32_t texel_step;
  /* Bits 0 to 3: the west, south, east and north edges face a coarser patch. */
  int32_t coarser_edges;
  double morph_start;
  double morph_scale;
} talus_patch;

/* Free the tiles that left, upload those that arrived, then draw. The arrays are valid until the
 * stream's next update. */
typedef struct talus_update {
  size_t struct_size;
  const talus_tile_key* left;
  size_t left_count;
  const talus_tile* arrived;
  size_t arrived_count;
  /* Mesh tiles to draw, near to far. */
  const talus_tile_key* tiles;
  size_t tile_count;
  /* Or patches, and where sample (i, j) lies: origin + spacing x min((i, j), quads). */
  const talus_patch* patches;
  size_t patch_count;
  double origin[2];
  double spacing[2];
  int32_t quads[2];
  /* Why a tile could not be read in this update, or null. Its parent stays. */
  const char* failure;
  int32_t over_budget;
  /* Nothing is loading: the same view will draw the same again. */
  int32_t settled;
} talus_update;

/* `options` may be null. */
TALUS_API talus_status talus_stream_open(talus_terrain terrain, const talus_stream_options* options,
                                         talus_stream* stream);
TALUS_API talus_status talus_stream_close(talus_stream stream);
/* Never waits for the disk. */
TALUS_API talus_status talus_stream_update(talus_stream stream, const talus_view* view,
                                           talus_update* update);
/* As talus_terrain_heights, but on the ground as the last update draws it. */
TALUS_API talus_status talus_stream_heights(talus_stream stream, const double* points, size_t count,
                                            double* heights, size_t capacity);

/* Jobs. A library built with the runtime alone has no talus_run. */

/* An option of the command line, as {"max-error", "5"}. A flag's value is null. */
typedef struct talus_option {
  const char* name;
  const char* value;
} talus_option;

typedef struct talus_job {
  size_t struct_size;
  /* "cook", "bake", "paint", "drape", "polygons", "export", "merge", "build", "verify", "info"...
   */
  const char* command;
  /* Its positional arguments, in order. */
  const char* const* inputs;
  size_t input_count;
  /* Null for a command without -o. */
  const char* output;
  const talus_option* options;
  size_t option_count;
  /* Both may be null, and are called from any thread. `done` runs from 0 to 1 in each stage.
   * Answering `cancelled` with anything but zero stops the job, which can be resumed. */
  void (*progress)(void* user, const char* stage, double done);
  int (*cancelled)(void* user);
  void* user;
} talus_job;

/* Runs a job to its end. `summary` may be null; otherwise it gets the job's summary as JSON, valid
 * until this thread's next job. A failed verify is TALUS_OK, with "passed": false. */
TALUS_API talus_status talus_run(const talus_job* job, const char** summary);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(readability-identifier-naming) */

#endif
