/* The C API of talus: queries, streaming, edits and collision, and every job of the program.
 * libtalus has all of it, and libtalus_runtime all but talus_run.
 *
 * No function throws or crashes on a null pointer or a stale handle: each returns a status, and
 * talus_message() then gives the text.
 *
 * Structs grow at their ends, and a library never reads or writes past the size that it is told:
 * - Where a struct starts with `struct_size`, set that to its sizeof, and zero the fields that you
 *   do not use. Zero means the default wherever one is named.
 * - Where a function takes `item_size`, pass the sizeof of one item of its array or list.
 * - All other structs stay as they are.
 *
 * Points are x and y in metres, or longitude and latitude in degrees on the globe. Rays and views
 * are in metres with z up, or in ECEF on the globe. Text is UTF-8.
 *
 * Callbacks must not throw. They may answer replies, run loads and close any handle. A call to the
 * stream that is calling them fails, and a source's callbacks must not edit its terrain. */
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

/* 0 or 1. */
typedef int32_t talus_bool;
/* level << 58 | x << 29 | y. */
typedef int64_t talus_tile_key;

/* A box of points, borders included. */
typedef struct talus_area {
  double low[2];
  double high[2];
} talus_area;

/* A range of heights. Both are NaN if there are none. */
typedef struct talus_height_range {
  double low;
  double high;
} talus_height_range;

/* Items that talus has allocated, for you to read. They and all that they point to stay valid until
 * talus_list_free, whatever is closed or updated before. After a failure the list is empty. */
typedef struct talus_list {
  const void* items;
  size_t count;
  uint64_t id;
} talus_list;

/* Leaves the list empty. Freeing an empty list does nothing. */
TALUS_API talus_status talus_list_free(talus_list* list);

/* Longitude, latitude and metres above WGS 84 to ECEF, and back. Each position is three numbers,
 * and the answers may replace the questions. */
TALUS_API talus_status talus_to_ecef(const double* positions, size_t count, double* answers,
                                     size_t capacity);
TALUS_API talus_status talus_from_ecef(const double* positions, size_t count, double* answers,
                                       size_t capacity);

/* Tile sources: terrains read through your own I/O. A source hands over the files of
 * `talus export --to runtime`, or of a Cesium folder, by name. */

typedef struct talus_source {
  uint64_t id;
} talus_source;

/* The way back for one fetch. */
typedef struct talus_reply {
  uint64_t id;
} talus_reply;

/* All are called from any thread, several at once. */
typedef struct talus_source_callbacks {
  size_t struct_size;
  /* What messages call the terrain. It may be null. */
  const char* name;
  /* Asks for a file such as "height/3/1/2.bin", whose name is valid during the call. Answer every
   * reply once, now or later, from any thread, even if the terrain has been closed. */
  void (*fetch)(void* user, const char* file, talus_reply reply);
  /* May be null. Opening, queries and edits wait for their answers, and call this about once a
   * millisecond meanwhile. If your answers come only when the waiting thread pumps them, do so
   * here. */
  void (*while_waiting)(void* user);
  /* May be null. It is the last call, and comes even if making the source fails. */
  void (*release)(void* user);
  void* user;
} talus_source_callbacks;

/* One large file that can be read at any offset. Set one of `path`, `memory` and `read`. */
typedef struct talus_bytes {
  size_t struct_size;
  /* For messages. It may be null. */
  const char* name;
  /* With `path`, zero means all that follows `offset`. */
  uint64_t size;
  /* A file on disk, of which the part from `offset` is used. */
  const char* path;
  uint64_t offset;
  /* It is copied, unless there is a `release`: then it must last until that is called. */
  const void* memory;
  /* Fills `into` before it returns, and returns 0 if it cannot. It is called from any thread,
   * several at once, and must not query the terrain. */
  talus_bool (*read)(void* user, uint64_t offset, void* into, size_t size);
  /* May be null. It is the last call, and comes even if making the source fails. */
  void (*release)(void* user);
  void* user;
} talus_bytes;

/* A file of a source: `size` bytes at `bytes` in memory, or at `offset` in a pack. */
typedef struct talus_file {
  const char* name;
  const void* bytes;
  uint64_t offset;
  uint64_t size;
} talus_file;

TALUS_API talus_status talus_source_from_callbacks(const talus_source_callbacks* callbacks,
                                                   talus_source* source);
TALUS_API talus_status talus_source_from_folder(const char* path, talus_source* source);
/* Copies the files. */
TALUS_API talus_status talus_source_from_memory(const talus_file* files, size_t item_size,
                                                size_t count, talus_source* source);
/* Files that lie uncompressed in a pack of any format. */
TALUS_API talus_status talus_source_from_pack(const talus_bytes* pack, const talus_file* files,
                                              size_t item_size, size_t count, talus_source* source);
/* A .talus archive. */
TALUS_API talus_status talus_source_from_archive(const talus_bytes* archive, talus_source* source);
/* Terrains that were opened from it go on working. */
TALUS_API talus_status talus_source_close(talus_source source);

/* Each of these three ends the reply. The bytes are the whole file, and are copied. */
TALUS_API talus_status talus_reply_found(talus_reply reply, const void* bytes, size_t size);
/* There is no such file. */
TALUS_API talus_status talus_reply_absent(talus_reply reply);
/* It could not be read this time. `cause` goes into the error, and may be null. */
TALUS_API talus_status talus_reply_failed(talus_reply reply, const char* cause);
/* Gives 0 once nobody needs the answer. A slow source may then fail the reply at once. */
TALUS_API talus_status talus_reply_wanted(talus_reply reply, talus_bool* wanted);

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
  talus_bool is_globe;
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

/* A mesh's material, or a layer of a heightfield's paint. */
typedef struct talus_material {
  const char* name;
  /* The texture's file, or empty. */
  const char* texture;
  /* Metres of ground for each repeat of the texture; 4 by default. */
  double texture_repeat;
  /* Linear red, green and blue, from 0 to 1. */
  double colour[3];
} talus_material;

/* A heightfield in memory. Its first sample is at (0, 0). */
typedef struct talus_grid {
  size_t struct_size;
  /* Southern row first, with NaN for holes. */
  const float* heights;
  size_t count;
  /* Columns and rows. */
  int32_t size[2];
  /* Metres; 1 by default. */
  double spacing[2];
  /* Up to 16 layers that edits may paint, and the sizeof of one. The first covers everything. */
  const talus_material* layers;
  size_t layer_size;
  size_t layer_count;
} talus_grid;

/* What talus_terrain_info leaves out. */
typedef struct talus_terrain_details {
  size_t struct_size;
  /* The placement. */
  double offset[3];
  double scale[3];
  /* What heights are measured from, or empty. Valid while the terrain is open. */
  const char* vertical_datum;
  /* The imagery's credit, or empty. Valid while the terrain is open. */
  const char* attribution;
  /* A heightfield's sample (i, j) is at origin + spacing x (i, j). Mesh tiles have no samples. */
  double origin[2];
  double spacing[2];
  int32_t samples[2];
  talus_bool has_paint;
  talus_bool has_instances;
  talus_bool has_world;
  talus_bool has_imagery;
  talus_bool has_polygons;
  /* The finest level of the surface's tiles. */
  int32_t finest_level;
} talus_terrain_details;

typedef enum talus_layer {
  TALUS_LAYER_SURFACE = 0,
  TALUS_LAYER_INSTANCES = 1,
  TALUS_LAYER_WORLD = 2,
  TALUS_LAYER_IMAGERY = 3
} talus_layer;

/* What is known of a tile without reading it. */
typedef struct talus_tile_entry {
  talus_tile_key key;
  talus_area area;
  talus_height_range heights;
  /* The most metres that it is from its source. */
  double error;
  /* The length of a typical edge, or of a pixel, in metres. */
  double edge;
  /* Its triangles, samples or instances. */
  uint32_t count;
  uint32_t stored_bytes;
} talus_tile_entry;

typedef struct talus_hit {
  /* Metres along the ray. It is NaN if the ray missed, as are the vectors. */
  double distance;
  double position[3];
  /* The same as a point with a height, which differs only on the globe. */
  double ground[3];
  /* The triangle's, on the side that the ray came from. */
  double normal[3];
  /* A position among the terrain's materials, or -1 for none. */
  int32_t material;
  /* Which of the terrains was hit, or -1 for none. */
  int32_t terrain;
} talus_hit;

/* Opens an archive or a folder, and in libtalus also a URL. `options` may be null. */
TALUS_API talus_status talus_terrain_open(const char* path, const talus_terrain_options* options,
                                          talus_terrain* terrain);
/* Copies `columns` by `rows` samples, southern row first, with NaN for holes. */
TALUS_API talus_status talus_terrain_from_heights(const float* heights, size_t count,
                                                  int32_t columns, int32_t rows, double spacing,
                                                  const talus_terrain_options* options,
                                                  talus_terrain* terrain);
TALUS_API talus_status talus_terrain_from_grid(const talus_grid* grid,
                                               const talus_terrain_options* options,
                                               talus_terrain* terrain);
TALUS_API talus_status talus_terrain_from_source(talus_source source,
                                                 const talus_terrain_options* options,
                                                 talus_terrain* terrain);
/* The same ground elsewhere, sharing its tiles and its edits. `offset` and `scale` are three
 * numbers each, or null. They replace the placement, and do not add to it. */
TALUS_API talus_status talus_terrain_place(talus_terrain terrain, const double* offset,
                                           const double* scale, talus_terrain* placed);
/* Streams of the terrain go on working. */
TALUS_API talus_status talus_terrain_close(talus_terrain terrain);
TALUS_API talus_status talus_terrain_describe(talus_terrain terrain, talus_terrain_info* info);
/* The name is valid while the terrain is open. */
TALUS_API talus_status talus_terrain_material(talus_terrain terrain, int32_t material,
                                              const char** name);
TALUS_API talus_status talus_terrain_detail(talus_terrain terrain, talus_terrain_details* details);
/* A list of talus_material. */
TALUS_API talus_status talus_terrain_materials(talus_terrain terrain, size_t item_size,
                                               talus_list* list);
/* A list of `const char*`, with a sentence for each layer that is out of date. */
TALUS_API talus_status talus_terrain_warnings(talus_terrain terrain, talus_list* list);
/* A list of talus_tile_entry, sorted by key, for a talus_layer. It is empty if there is none. */
TALUS_API talus_status talus_terrain_tiles(talus_terrain terrain, int32_t layer, size_t item_size,
                                           talus_list* list);

/* Each takes `count` questions, and room for `capacity` answers. `points` is x, y, x, y and so on.
 * A height or a distance is NaN where there is no ground. */
TALUS_API talus_status talus_terrain_heights(talus_terrain terrain, const double* points,
                                             size_t count, double* heights, size_t capacity);
TALUS_API talus_status talus_terrain_grounds(talus_terrain terrain, const double* points,
                                             size_t count, talus_ground* grounds, size_t capacity);
TALUS_API talus_status talus_terrain_ray_casts(talus_terrain terrain, const talus_ray* rays,
                                               size_t count, double* distances, size_t capacity);
/* Blends each quad's four samples. Beside a hole, and on mesh tiles, it is the exact height. */
TALUS_API talus_status talus_terrain_bilinear_heights(talus_terrain terrain, const double* points,
                                                      size_t count, double* heights,
                                                      size_t capacity);
TALUS_API talus_status talus_terrain_ray_hits(talus_terrain terrain, const talus_ray* rays,
                                              size_t count, talus_hit* hits, size_t item_size,
                                              size_t capacity);
/* Positions are three numbers each. An answer is 1 if no ground lies between the two. */
TALUS_API talus_status talus_terrain_lines_of_sight(talus_terrain terrain, const double* from,
                                                    const double* to, size_t count,
                                                    uint8_t* answers, size_t capacity);
/* The lowest and highest ground in the area, as any level from `coarsest_level` to the finest has
 * it. Pass -1 for the finest alone. */
TALUS_API talus_status talus_terrain_height_range(talus_terrain terrain, const talus_area* area,
                                                  int32_t coarsest_level,
                                                  talus_height_range* range);

/* Of terrains side by side, which has the highest ground at each point, or -1 for none. */
TALUS_API talus_status talus_terrains_at(const talus_terrain* terrains, size_t terrain_count,
                                         const double* points, size_t count, int32_t* answers,
                                         size_t capacity);
/* Each ray's nearest hit on any of them. */
TALUS_API talus_status talus_terrains_ray_hits(const talus_terrain* terrains, size_t terrain_count,
                                               const talus_ray* rays, size_t count, talus_hit* hits,
                                               size_t item_size, size_t capacity);

/* Executors: where streams load their tiles. One may serve many streams. */

typedef struct talus_executor {
  uint64_t id;
} talus_executor;

/* A piece of work that waits to be run. */
typedef struct talus_load {
  uint64_t id;
} talus_load;

typedef struct talus_executor_callbacks {
  size_t struct_size;
  /* Called from any thread. Pass each load to talus_load_run, now or later, on any thread, even if
   * its stream has been closed. Running it at once makes updates wait for the disk. */
  void (*schedule)(void* user, talus_load load);
  /* May be null. It is the last call, and comes even if making the executor fails. */
  void (*release)(void* user);
  void* user;
} talus_executor_callbacks;

TALUS_API talus_status talus_executor_from_threads(int32_t count, talus_executor* executor);
TALUS_API talus_status talus_executor_from_callbacks(const talus_executor_callbacks* callbacks,
                                                     talus_executor* executor);
/* Streams that use it go on working. */
TALUS_API talus_status talus_executor_close(talus_executor executor);
TALUS_API talus_status talus_load_run(talus_load load);

/* Streams: what to draw each frame. Tiles load in the background. */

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
  talus_bool y_up;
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
 * sample min(first + (v << lod), quads), whose height is texel
 * min(first_texel + v x texel_step, 256) of the tile. */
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
 * stream is updated again or closed. */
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
  /* Why a tile could not be read in this update, or null. talus_stream_failures has them all. */
  const char* failure;
  talus_bool over_budget;
  /* Nothing is loading: the same view will draw the same again, unless a failed tile loads. */
  talus_bool settled;
} talus_update;

/* All that a stream can be told. The first four are those of talus_stream_options. */
typedef struct talus_stream_settings {
  size_t struct_size;
  uint64_t budget_bytes;
  int32_t arrivals_per_update;
  int32_t patch_quads;
  talus_bool y_up;
  /* An arrived tile is not drawn until talus_stream_confirm. */
  talus_bool await_confirmation;
  /* An edited tile is listed by talus_stream_changed. Otherwise it leaves and arrives again.
   * await_confirmation implies this. */
  talus_bool change_in_place;
  /* Heightfield tiles come with their splatmaps, or without their normal maps. */
  talus_bool splatmaps;
  talus_bool no_normal_maps;
  /* No vertex morphs: draw with talus_patch_indices for each patch's coarser_edges. */
  talus_bool stitch;
  /* How far through each lod's distances morphing starts, from 0.1 to 0.95; 0.66 by default. */
  double morph_start;
  /* The metres out to which each lod is used, finest first, in place of the view's lod_factor. */
  const double* ranges;
  size_t range_count;
  /* Heightfields beside this one, of any size. Their edges meet if each lists all the others and
   * their samples coincide there. Otherwise see talus_stream_seam. */
  const talus_terrain* neighbours;
  size_t neighbour_count;
  /* By default, one thread of the stream's own. */
  talus_executor executor;
  /* Seconds until a failed tile is tried again, which grow from 0.5 to 30 by default. */
  double first_retry_delay;
  double longest_retry_delay;
  /* How often a tile is tried in all. By default there is no limit. */
  int64_t most_tries;
} talus_stream_settings;

/* Water to draw as patches. It follows the eye, and has no tiles. */
typedef struct talus_water_settings {
  size_t struct_size;
  /* If set, there is water only where this terrain's world has it, and `level` adds to that. */
  talus_terrain terrain;
  /* The height of still water, and the most that waves rise above it or fall below it. */
  double level;
  double wave_height;
  /* Metres between the finest vertices; 1 by default. */
  double spacing;
  /* Metres from the eye in each direction; 20,000 by default. */
  double reach;
  /* As for talus_stream_settings. */
  int32_t patch_quads;
  talus_bool stitch;
  double morph_start;
  const double* ranges;
  size_t range_count;
  /* May be null. It gives your shader's wave at a point, for talus_stream_heights and
   * talus_stream_vertices. */
  double (*waves)(void* user, double x, double y);
  /* May be null. It is the last call, and comes even if opening fails. */
  void (*release)(void* user);
  void* user;
} talus_water_settings;

/* A view that may come from a matrix, and may have an end. */
typedef struct talus_camera {
  size_t struct_size;
  double eye[3];
  /* These three are ignored if there is a matrix. The field of view is in radians. */
  double forward[3];
  double up[3];
  double fov_y;
  int32_t viewport[2];
  /* Takes a position less the eye to clip space, with any depth convention. Columns come first. */
  double view_projection[16];
  /* Metres beyond which nothing is drawn. By default there is no limit. */
  double far_distance;
  /* Heightfields: 2.5 by default. More gives finer ground. */
  double lod_factor;
  /* Mesh tiles: 3 by default. Less gives finer ground. */
  double pixel_error;
} talus_camera;

/* A tile with all that is known of it. */
typedef struct talus_tile_buffers {
  talus_tile tile;
  /* Heightfields: texel t is sample min(first + t x stride, quads). */
  int32_t first[2];
  int32_t stride;
  /* The texels to upload. After an edit, they hold all that differs from the tile before. */
  int32_t changed_first[2];
  int32_t changed_size[2];
  /* For each of the terrain's materials, 257 x 257 weights, or null if the tile has none of it.
   * At each texel they sum to 255. */
  const uint8_t* const* splatmaps;
  size_t splatmap_count;
  /* Mesh tiles: how many of the indices are the surface's. The rest are skirts. */
  size_t surface_index_count;
} talus_tile_buffers;

/* A tile that could not be read. What stood in for it stays. Of its failures in a row, only the
 * first is listed. */
typedef struct talus_failure {
  talus_tile_key key;
  const char* message;
} talus_failure;

/* What talus_update leaves out, as of the last update. */
typedef struct talus_stream_info {
  size_t struct_size;
  uint64_t resident_bytes;
  size_t changed_count;
  size_t failure_count;
  /* Tiles that are wanted, have failed, and will be tried again. */
  size_t retrying_count;
  /* The metres that each lod of patches reaches to. Valid as long as talus_update's arrays. */
  const double* ranges;
  size_t range_count;
} talus_stream_info;

/* Samples to keep in one vertex buffer, southern row first. Vertex v is sample
 * min(first + v x stride, quads). */
typedef struct talus_vertex_block {
  int32_t first[2];
  int32_t vertices[2];
  int32_t stride;
} talus_vertex_block;

/* `options` may be null. */
TALUS_API talus_status talus_stream_open(talus_terrain terrain, const talus_stream_options* options,
                                         talus_stream* stream);
/* `settings` may be null. */
TALUS_API talus_status talus_stream_open_with(talus_terrain terrain,
                                              const talus_stream_settings* settings,
                                              talus_stream* stream);
TALUS_API talus_status talus_stream_open_water(const talus_water_settings* settings,
                                               talus_stream* stream);
/* If its threads end with it, this waits for the loads that they have begun. */
TALUS_API talus_status talus_stream_close(talus_stream stream);
/* Never waits for the disk. */
TALUS_API talus_status talus_stream_update(talus_stream stream, const talus_view* view,
                                           talus_update* update);
TALUS_API talus_status talus_stream_update_with(talus_stream stream, const talus_camera* camera,
                                                talus_update* update);
TALUS_API talus_status talus_stream_describe(talus_stream stream, talus_stream_info* info);
/* Lists of talus_tile_buffers, from the last update. */
TALUS_API talus_status talus_stream_arrived(talus_stream stream, size_t item_size,
                                            talus_list* list);
TALUS_API talus_status talus_stream_changed(talus_stream stream, size_t item_size,
                                            talus_list* list);
/* A list of talus_failure, from the last update. */
TALUS_API talus_status talus_stream_failures(talus_stream stream, size_t item_size,
                                             talus_list* list);
/* Says that an arrived tile is uploaded. A tile that has left since is ignored. */
TALUS_API talus_status talus_stream_confirm(talus_stream stream, talus_tile_key key);
/* Changes between stitching and morphing. */
TALUS_API talus_status talus_stream_set_stitch(talus_stream stream, talus_bool stitch);
/* As talus_terrain_heights, but on the ground as the last update draws it. */
TALUS_API talus_status talus_stream_heights(talus_stream stream, const double* points, size_t count,
                                            double* heights, size_t capacity);

/* Where the last update draws each vertex of its patch number `patch`: three numbers for each of
 * (patch_quads + 1) squared vertices, southern row first. `capacity` counts vertices. */
TALUS_API talus_status talus_stream_vertices(talus_stream stream, size_t patch, double* positions,
                                             size_t capacity);

/* The upright triangles that close the gap between two heightfields' streams as last updated, where
 * their spacings differ or one is still loading. It is a list of doubles, nine for each triangle.
 */
TALUS_API talus_status talus_stream_seam(talus_stream first, talus_stream second, talus_list* list);

/* A list of uint16_t: the triangles of a patch, counter-clockwise from above. Vertex (x, y) is
 * number y x (patch_quads + 1) + x. A renderer that morphs needs only those for no coarser edges.
 */
TALUS_API talus_status talus_patch_indices(int32_t patch_quads, int32_t coarser_edges,
                                           talus_list* list);
/* For a renderer with fixed vertex buffers of at most `limit` vertices a side: a list of
 * talus_vertex_block that hold every patch. Update the stream once before. */
TALUS_API talus_status talus_stream_vertex_blocks(talus_stream stream, int32_t limit,
                                                  size_t item_size, talus_list* list);
/* Which of those blocks holds the last update's patch number `patch`, and its stitched triangles
 * there. There are at most 6 x patch_quads squared indices. */
TALUS_API talus_status talus_stream_block_indices(talus_stream stream, int32_t limit, size_t patch,
                                                  size_t* block, uint32_t* indices, size_t capacity,
                                                  size_t* count);

/* Reads a tile now, as a stream with those settings would: a list of one talus_tile_buffers.
 * `settings` may be null. */
TALUS_API talus_status talus_terrain_read_tile(talus_terrain terrain, talus_tile_key key,
                                               const talus_stream_settings* settings,
                                               size_t item_size, talus_list* list);
/* A list of talus_tile_key: the mesh tiles that the camera wants, near to far. None is read. */
TALUS_API talus_status talus_terrain_select_tiles(talus_terrain terrain, const talus_camera* camera,
                                                  talus_list* list);

/* Edits of a heightfield's heights, paint and holes. Queries see them at once, and streams in a
 * later update. An edit happens whole or not at all, and writes no file. `changed` may be null;
 * otherwise it gets the smallest box that holds the samples that changed. */

/* A rectangle of the finest samples. An array for one runs row by row from the south. */
typedef struct talus_sample_box {
  int32_t first[2];
  int32_t size[2];
} talus_sample_box;

/* A disc, in metres. It may reach beyond the terrain. */
typedef struct talus_brush {
  size_t struct_size;
  double centre[2];
  double radius;
  /* From 0 to 1: the part of the radius that has full weight. The rest eases to none. */
  double hardness;
} talus_brush;

/* A bowl that is dug into the ground as it lies, in metres. */
typedef struct talus_crater {
  size_t struct_size;
  double centre[2];
  /* To the crest of the rim, which slopes away for half as far again. */
  double radius;
  /* How far the centre sinks. */
  double depth;
  /* How far the crest rises. */
  double rim;
} talus_crater;

/* Where edits lie. There is at most one for each finest tile. */
typedef struct talus_edited_area {
  /* Holds every triangle that changed. */
  talus_area area;
  /* Holds every sample that changed, and perhaps up to 15 more on each side. */
  talus_sample_box samples;
  /* Whether heights or holes changed. */
  talus_bool ground;
  talus_bool paint;
} talus_edited_area;

/* A terrain's edits at one moment, for undo and redo. */
typedef struct talus_checkpoint {
  uint64_t id;
} talus_checkpoint;

TALUS_API talus_status talus_edit_dig(talus_terrain terrain, const talus_crater* crater,
                                      talus_sample_box* changed);
/* Lowers the ground if `metres` is negative. */
TALUS_API talus_status talus_edit_raise(talus_terrain terrain, const talus_brush* brush,
                                        double metres, talus_sample_box* changed);
/* A `strength` is from 0 to 1. */
TALUS_API talus_status talus_edit_flatten(talus_terrain terrain, const talus_brush* brush,
                                          double height, double strength,
                                          talus_sample_box* changed);
TALUS_API talus_status talus_edit_smooth(talus_terrain terrain, const talus_brush* brush,
                                         double strength, talus_sample_box* changed);
TALUS_API talus_status talus_edit_paint(talus_terrain terrain, const talus_brush* brush,
                                        int32_t material, double strength,
                                        talus_sample_box* changed);
TALUS_API talus_status talus_edit_cut_hole(talus_terrain terrain, const talus_brush* brush,
                                           talus_sample_box* changed);
TALUS_API talus_status talus_edit_fill_hole(talus_terrain terrain, const talus_brush* brush,
                                            talus_sample_box* changed);

/* The samples that lie in an area, or all of them if it is null. */
TALUS_API talus_status talus_edit_samples_in(talus_terrain terrain, const talus_area* area,
                                             talus_sample_box* box);
/* One height for each sample of the box. NaN is a hole. */
TALUS_API talus_status talus_edit_read_heights(talus_terrain terrain, const talus_sample_box* box,
                                               double* heights, size_t capacity);
TALUS_API talus_status talus_edit_write_heights(talus_terrain terrain, const talus_sample_box* box,
                                                const double* heights, size_t count,
                                                talus_sample_box* changed);
/* Each sample has one weight for each material, side by side. Those written are scaled to sum to
 * 255, and a sample whose weights are all 0 is left as it is. */
TALUS_API talus_status talus_edit_read_paint(talus_terrain terrain, const talus_sample_box* box,
                                             uint8_t* weights, size_t capacity);
TALUS_API talus_status talus_edit_write_paint(talus_terrain terrain, const talus_sample_box* box,
                                              const uint8_t* weights, size_t count,
                                              talus_sample_box* changed);

/* 0 until the first edit. It rises with each one that changes anything. */
TALUS_API talus_status talus_edit_version(talus_terrain terrain, uint64_t* version);
/* A list of talus_edited_area, for the edits after `*version`, which it then brings up to date. */
TALUS_API talus_status talus_edit_changes(talus_terrain terrain, uint64_t* version,
                                          size_t item_size, talus_list* list);

TALUS_API talus_status talus_edit_checkpoint(talus_terrain terrain, talus_checkpoint* checkpoint);
TALUS_API talus_status talus_edit_restore(talus_terrain terrain, talus_checkpoint checkpoint,
                                          talus_sample_box* changed);
TALUS_API talus_status talus_checkpoint_close(talus_checkpoint checkpoint);
/* Takes back every edit. */
TALUS_API talus_status talus_edit_revert(talus_terrain terrain, talus_sample_box* changed);
/* A list of uint8_t: all the edits, compressed, for a saved game. */
TALUS_API talus_status talus_edit_save(talus_terrain terrain, talus_list* list);
/* Replaces the edits with saved ones. It fails if they are damaged, or are of other ground. */
TALUS_API talus_status talus_edit_load(talus_terrain terrain, const void* saved, size_t size,
                                       talus_sample_box* changed);

/* Collision: the finest ground, with its edits, as a physics engine wants it. */

/* A heightfield, triangles, or both. Use the triangles if there are any. */
typedef struct talus_collision {
  /* Names a piece within its stream. */
  talus_tile_key key;
  talus_area area;

  /* Sample (x, y) is at heights_origin + (x x spacing[0], y x spacing[1], its height). Each quad is
   * split from its south-west corner to its north-east one. */
  double heights_origin[3];
  double spacing[2];
  int32_t size[2];
  /* Southern row first, with NaN for holes, and the least and greatest of them. */
  const float* heights;
  float lowest;
  float highest;
  /* For each sample, a material or -1. Null if the terrain has none. */
  const int32_t* sample_materials;
  talus_bool has_holes;

  /* Positions are three floats each, relative to `mesh_origin`, which is in ECEF on the globe. */
  double mesh_origin[3];
  size_t vertex_count;
  const float* positions;
  /* Three for each triangle, counter-clockwise from the side that it faces. */
  size_t index_count;
  const uint32_t* indices;
  /* For each triangle, a material or -1. Null if the terrain has none. */
  const int32_t* triangle_materials;
} talus_collision;

/* Each gives a list of one talus_collision, or of none if the area has no ground. A `spacing` of
 * zero means the heightfield's own samples; any other resamples it, or mesh tiles. */
TALUS_API talus_status talus_terrain_collision_heightfield(talus_terrain terrain,
                                                           const talus_area* area, double spacing,
                                                           size_t item_size, talus_list* list);
TALUS_API talus_status talus_terrain_collision_mesh(talus_terrain terrain, const talus_area* area,
                                                    size_t item_size, talus_list* list);

/* Keeps collision loaded round chosen points, whatever any camera does. */
typedef struct talus_collision_stream {
  uint64_t id;
} talus_collision_stream;

typedef struct talus_collision_settings {
  size_t struct_size;
  /* By default, one thread of the stream's own. */
  talus_executor executor;
  /* The most metres along a piece's side; 64 by default. */
  double piece_size;
  /* Gives every piece triangles. Otherwise a heightfield's have them only if they have holes. */
  talus_bool always_mesh;
  /* 16 by default. */
  int32_t arrivals_per_update;
  /* As for talus_stream_settings. */
  double first_retry_delay;
  double longest_retry_delay;
  int64_t most_tries;
} talus_collision_settings;

/* A place to keep collision round, such as a player or a vehicle. */
typedef struct talus_focus {
  double point[2];
  /* Metres. Allow for how far it moves while a piece loads. */
  double radius;
} talus_focus;

typedef struct talus_collision_update {
  size_t struct_size;
  /* Pieces to remove. Valid until the stream is updated again or closed. */
  const talus_tile_key* left;
  size_t left_count;
  size_t arrived_count;
  /* Pieces that an edit has touched. Each replaces the one with its key. */
  size_t changed_count;
  size_t failure_count;
  /* Pieces that are near a focus, have failed, and will be tried again. */
  size_t retrying_count;
  uint64_t resident_bytes;
  /* Every piece near a focus is up to date, or has failed. */
  talus_bool settled;
} talus_collision_update;

/* `settings` may be null. */
TALUS_API talus_status talus_collision_stream_open(talus_terrain terrain,
                                                   const talus_collision_settings* settings,
                                                   talus_collision_stream* stream);
TALUS_API talus_status talus_collision_stream_close(talus_collision_stream stream);
/* Never waits for the disk. */
TALUS_API talus_status talus_collision_stream_update(talus_collision_stream stream,
                                                     const talus_focus* foci, size_t item_size,
                                                     size_t count, talus_collision_update* update);
/* Lists of talus_collision, from the last update. */
TALUS_API talus_status talus_collision_stream_arrived(talus_collision_stream stream,
                                                      size_t item_size, talus_list* list);
TALUS_API talus_status talus_collision_stream_changed(talus_collision_stream stream,
                                                      size_t item_size, talus_list* list);
/* A list of talus_failure, from the last update. */
TALUS_API talus_status talus_collision_stream_failures(talus_collision_stream stream,
                                                       size_t item_size, talus_list* list);
/* Whether all the ground within a focus has arrived. Hold a body still until it has. */
TALUS_API talus_status talus_collision_stream_ready(talus_collision_stream stream,
                                                    const talus_focus* focus, size_t item_size,
                                                    talus_bool* ready);

/* The other layers. All follow the terrain's placement and may wait for the disk. Where a terrain
 * lacks a layer, its lists are empty. */

/* The weights of one material on one tile of a heightfield. */
typedef struct talus_splatmap {
  const char* name;
  /* 257 x 257, southern row first, or null if the tile has none of it. */
  const uint8_t* weights;
} talus_splatmap;

typedef enum talus_shape {
  TALUS_SHAPE_CONIFER = 0,
  TALUS_SHAPE_BROADLEAF = 1,
  TALUS_SHAPE_BUSH = 2,
  TALUS_SHAPE_ROCK = 3,
  TALUS_SHAPE_GRASS = 4
} talus_shape;

typedef struct talus_instance_kind {
  const char* name;
  /* The model to place, or empty. */
  const char* model;
  /* Metres, at a scale of 1. */
  double height;
  double colour[3];
  /* A talus_shape. It is what to draw if there is no model. */
  int32_t shape;
} talus_instance_kind;

typedef struct talus_instance {
  /* Its foot, on the ground as edited. */
  double position[3];
  /* Radians about the vertical, anticlockwise from above. */
  double turn;
  double scale;
  /* A position among the terrain's kinds. */
  int32_t kind;
} talus_instance;

/* For each point, the share of each material from 0 to 1, or NaN where there is no ground.
 * `capacity` counts floats, and count x material_count are needed. */
TALUS_API talus_status talus_terrain_paint_weights(talus_terrain terrain, const double* points,
                                                   size_t count, float* weights, size_t capacity);
/* A list of talus_splatmap, one for each material. Unless `most_layers` is zero, built-in layers
 * stand in for others as far as they can until there are only that many. */
TALUS_API talus_status talus_terrain_splatmaps(talus_terrain terrain, talus_tile_key key,
                                               size_t most_layers, size_t item_size,
                                               talus_list* list);
/* A list of talus_instance_kind. */
TALUS_API talus_status talus_terrain_instance_kinds(talus_terrain terrain, size_t item_size,
                                                    talus_list* list);
/* Lists of talus_instance, sorted by kind. Each instance is in exactly one tile. */
TALUS_API talus_status talus_terrain_instances_in(talus_terrain terrain, const talus_area* area,
                                                  size_t item_size, talus_list* list);
TALUS_API talus_status talus_terrain_instances_of(talus_terrain terrain, talus_tile_key key,
                                                  size_t item_size, talus_list* list);

typedef enum talus_value_type {
  TALUS_VALUE_TYPE_NULL = 0,
  TALUS_VALUE_TYPE_BOOLEAN = 1,
  TALUS_VALUE_TYPE_INTEGER = 2,
  TALUS_VALUE_TYPE_NUMBER = 3,
  TALUS_VALUE_TYPE_TEXT = 4
} talus_value_type;

/* A property of a mapped feature. This struct does not grow. */
typedef struct talus_attribute {
  const char* name;
  /* Any value, as a person would write it. */
  const char* text;
  /* NaN unless it is a number, or text that spells one. */
  double number;
  /* An integer exactly, or 0 or 1 for a boolean. */
  int64_t integer;
  /* A talus_value_type. */
  int32_t type;
} talus_attribute;

typedef enum talus_world_part {
  TALUS_WORLD_PART_ROADS = 0,
  TALUS_WORLD_PART_WATER = 1,
  TALUS_WORLD_PART_BUILDINGS = 2
} talus_world_part;

typedef struct talus_world_material {
  const char* name;
  double colour[3];
  /* A talus_world_part. */
  int32_t part;
} talus_world_material;

/* Triangles of one material, counter-clockwise from their front. */
typedef struct talus_world_mesh {
  /* Positions are relative to `origin`. They and normals are three floats each, and uvs two. */
  double origin[3];
  size_t vertex_count;
  const float* positions;
  const float* normals;
  const float* uvs;
  size_t index_count;
  const uint32_t* indices;
  /* A position among the world's materials. */
  int32_t material;
} talus_world_mesh;

typedef enum talus_span_kind {
  TALUS_SPAN_KIND_NONE = 0,
  TALUS_SPAN_KIND_BRIDGE = 1,
  TALUS_SPAN_KIND_TUNNEL = 2
} talus_span_kind;

/* A stretch of road, railway or path from one node of the graph to the next. */
typedef struct talus_road {
  /* The feature that it is a part of. */
  const char* layer;
  int64_t id;
  const talus_attribute* attributes;
  size_t attribute_count;
  /* Such as "primary", "rail" or "steps", or empty. */
  const char* kind;
  /* The middle of its surface, as three numbers for each point. */
  const double* points;
  size_t point_count;
  double width;
  /* Roads that meet have the same number for that node. */
  uint32_t from;
  uint32_t to;
  int32_t lanes_forward;
  int32_t lanes_backward;
  /* A talus_span_kind. */
  int32_t span;
} talus_road;

/* A list of talus_world_material. */
TALUS_API talus_status talus_terrain_world_materials(talus_terrain terrain, size_t item_size,
                                                     talus_list* list);
/* A list of talus_world_mesh: the roads, water and buildings of one tile. */
TALUS_API talus_status talus_terrain_world_meshes(talus_terrain terrain, talus_tile_key key,
                                                  size_t item_size, talus_list* list);
/* A list of talus_road: those that start in a tile, or the whole graph if `key` is -1. */
TALUS_API talus_status talus_terrain_roads(talus_terrain terrain, talus_tile_key key,
                                           size_t item_size, talus_list* list);
/* The height of the world's nearest water within `reach` metres of each point, or NaN. The first
 * question about water reads the whole world. */
TALUS_API talus_status talus_terrain_water_heights(talus_terrain terrain, const double* points,
                                                   size_t count, double reach, double* heights,
                                                   size_t capacity);
/* Holds the heights of all the water in an area. */
TALUS_API talus_status talus_terrain_water_range(talus_terrain terrain, const talus_area* area,
                                                 talus_height_range* range);

/* A WebP, JPEG or PNG file of 256 x 256 pixels, in sRGB. On the globe it is in Web Mercator. */
typedef struct talus_image {
  talus_tile_key key;
  talus_area area;
  const uint8_t* bytes;
  size_t size;
} talus_image;

/* Each gives a list of one talus_image, which is coarser than asked where the imagery is. The list
 * is empty where there is no picture. */
TALUS_API talus_status talus_terrain_image(talus_terrain terrain, talus_tile_key key,
                                           size_t item_size, talus_list* list);
TALUS_API talus_status talus_terrain_image_at(talus_terrain terrain, const double* point,
                                              int32_t level, size_t item_size, talus_list* list);

/* A node of the tree of polygon tiles. Its children together replace it. */
typedef struct talus_polygon_node {
  talus_area area;
  talus_height_range heights;
  /* Eight times the metres by which its outlines may be off. */
  double error;
  /* Positions in the list of nodes. */
  const uint32_t* children;
  size_t child_count;
} talus_polygon_node;

/* A closed prism round a polygon's ground, for drawing it with a stencil test. */
typedef struct talus_polygon_volume {
  /* A node's volumes share these. Positions are three floats each, relative to `origin`. */
  double origin[3];
  size_t vertex_count;
  const float* positions;
  size_t index_count;
  const uint32_t* indices;
  const talus_attribute* attributes;
  size_t attribute_count;
} talus_polygon_volume;

/* A list of talus_attribute, for the smallest polygon at a point. `found` may be null. */
TALUS_API talus_status talus_terrain_polygon_at(talus_terrain terrain, const double* point,
                                                talus_bool* found, talus_list* list);
/* A list of talus_polygon_node, with the root first. */
TALUS_API talus_status talus_terrain_polygon_nodes(talus_terrain terrain, size_t item_size,
                                                   talus_list* list);
/* A list of talus_polygon_volume. */
TALUS_API talus_status talus_terrain_polygon_volumes(talus_terrain terrain, size_t node,
                                                     size_t item_size, talus_list* list);

/* A line or a surface on the ground. */
typedef struct talus_draped {
  /* Three numbers each: a point and its height. */
  const double* positions;
  size_t vertex_count;
  /* Three for each triangle, counter-clockwise from above. A line has none. */
  const uint32_t* indices;
  size_t index_count;
} talus_draped;

/* Each gives a list of talus_draped. A line is split at holes, and keeps within `tolerance` metres
 * of the ground; 0.02 by default. */
TALUS_API talus_status talus_terrain_drape_line(talus_terrain terrain, const double* points,
                                                size_t count, double tolerance, size_t item_size,
                                                talus_list* list);
/* A strip along a line. */
TALUS_API talus_status talus_terrain_drape_ribbon(talus_terrain terrain, const double* points,
                                                  size_t count, double width, size_t item_size,
                                                  talus_list* list);
/* Every three points are a triangle. */
TALUS_API talus_status talus_terrain_drape_triangles(talus_terrain terrain, const double* points,
                                                     size_t count, size_t item_size,
                                                     talus_list* list);

/* Jobs. libtalus_runtime has no talus_run, nor has a libtalus that was built without the tools. */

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
