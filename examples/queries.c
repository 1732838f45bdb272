/* The same walk as game_loop.cpp, through the C API.
 *
 *   talus sample hills.tif && talus bake hills.tif -o hills.talus && queries hills.talus */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <talus/talus.h>

static void check(talus_status status) {
  if (status == TALUS_OK) return;
  puts(talus_message());
  exit(1);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    puts("usage: queries TERRAIN");
    return 2;
  }
  talus_terrain terrain;
  check(talus_terrain_open(argv[1], NULL, &terrain));
  talus_terrain_info info = {.struct_size = sizeof info};
  check(talus_terrain_describe(terrain, &info));

  double walker[2] = {(info.low[0] + info.high[0]) / 2, (info.low[1] + info.high[1]) / 2};
  talus_ground ground = {0};
  for (int step = 0; step < 120; ++step) {
    const double next[2] = {walker[0] + 1.2, walker[1] + 0.5};
    talus_ground ahead;
    check(talus_terrain_grounds(terrain, next, 1, &ahead, 1));
    if (isnan(ahead.height)) break;
    walker[0] = next[0];
    walker[1] = next[1];
    ground = ahead;
  }

  talus_stream stream;
  check(talus_stream_open(terrain, NULL, &stream));
  const talus_view view = {sizeof view,   {walker[0], walker[1], ground.height + 1.7},
                           {1.2, 0.5, 0}, {0, 0, 1},
                           1.0,           {1280, 720}};
  talus_update update = {.struct_size = sizeof update};
  while (!update.settled) check(talus_stream_update(stream, &view, &update));
  double drawn = 0;
  check(talus_stream_heights(stream, walker, 1, &drawn, 1));

  const talus_ray down = {{view.eye[0], view.eye[1], view.eye[2]}, {0, 0, -1}};
  double drop = 0;
  check(talus_terrain_ray_casts(terrain, &down, 1, &drop, 1));
  printf("walked to %.3f %.3f %.3f, drawn at %.3f, with %zu patches, %.3f m under the eye\n",
         walker[0], walker[1], ground.height, drawn, update.patch_count, drop);

  check(talus_stream_close(stream));
  check(talus_terrain_close(terrain));
  return 0;
}
