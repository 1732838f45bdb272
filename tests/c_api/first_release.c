/* A program of the first release, for compiling against that release's talus.h. Every struct and
 * array ends where memory ends, so reading or writing past one is a crash. */
#define _DEFAULT_SOURCE /* NOLINT(readability-identifier-naming) */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <talus/talus.h>
#include <unistd.h>

static void* at_the_edge(size_t size) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory + page, page, PROT_NONE) != 0) exit(3);
  return memory + page - size;
}

static void* sized(size_t size) {
  size_t* value = at_the_edge(size);
  *value = size;
  return value;
}

static void check(talus_status status) {
  if (status == TALUS_OK) return;
  puts(talus_message());
  exit(1);
}

static void stream_all(talus_terrain terrain, const double* point) {
  talus_stream_options* options = sized(sizeof *options);
  options->patch_quads = 16;
  talus_stream* stream = at_the_edge(sizeof *stream);
  check(talus_stream_open(terrain, options, stream));
  talus_view* view = sized(sizeof *view);
  *view =
      (talus_view){sizeof *view, {point[0], point[1], 700}, {0, 0, -1}, {0, 1, 0}, 2, {1280, 720}};
  talus_update* update = sized(sizeof *update);
  size_t tiles = 0, indices = 0;
  while (!update->settled) {
    check(talus_stream_update(*stream, view, update));
    tiles += update->arrived_count;
    for (size_t i = 0; i < update->arrived_count; ++i) indices += update->arrived[i].index_count;
  }
  int samples = 0;
  for (size_t i = 0; i < update->patch_count; ++i)
    samples += update->patches[i].first[0] + update->patches[i].lod;
  double* drawn = at_the_edge(sizeof *drawn);
  check(talus_stream_heights(*stream, point, 1, drawn, 1));
  printf("%zu tiles, %zu indices, %zu drawn, %zu patches, %d, at %.2f\n", tiles, indices,
         update->tile_count, update->patch_count, samples, *drawn);
  check(talus_stream_close(*stream));
}

int main(int argc, char** argv) {
  for (int surface = TALUS_SURFACE_HEIGHT; argc == 2 && surface <= TALUS_SURFACE_MESH; ++surface) {
    talus_terrain_options* options = sized(sizeof *options);
    options->surface = surface;
    options->offset[2] = 10;
    talus_terrain* terrain = at_the_edge(sizeof *terrain);
    check(talus_terrain_open(argv[1], options, terrain));
    talus_terrain_info* info = sized(sizeof *info);
    check(talus_terrain_describe(*terrain, info));

    const double points[4] = {500450, 5200020, 500200, 5200022};
    talus_ground* grounds = at_the_edge(2 * sizeof *grounds);
    check(talus_terrain_grounds(*terrain, points, 2, grounds, 2));
    const char* material = NULL;
    check(talus_terrain_material(*terrain, grounds[1].material, &material));
    talus_ray* rays = at_the_edge(2 * sizeof *rays);
    for (int i = 0; i < 2; ++i)
      rays[i] = (talus_ray){{points[2 * i], points[2 * i + 1], 700}, {0, 0, -1}};
    double* distances = at_the_edge(2 * sizeof *distances);
    check(talus_terrain_ray_casts(*terrain, rays, 2, distances, 2));
    printf("%zu materials, %s at %.2f, %.2f below\n", info->material_count, material,
           grounds[1].height, distances[1]);

    stream_all(*terrain, points + 2);
    check(talus_terrain_close(*terrain));
  }
  return 0;
}
