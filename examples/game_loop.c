/* A game loop without the graphics, through the C API alone. It streams a hillside, digs a crater
 * in it, and lets a ball roll down into the crater.
 *
 *   cc game_loop.c -ltalus_runtime -lm -o game_loop && ./game_loop [--no-crater] */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <talus/talus.h>

enum { side = 513, frames_per_second = 60, most_frames = 300 * frames_per_second };
static const double ball_radius = 0.5;

typedef struct Ball {
  double position[3];
  double velocity[3];
  /* For how many frames it has hardly moved. */
  int still_frames;
} Ball;

static void check(talus_status status) {
  if (status == TALUS_OK) return;
  puts(talus_message());
  exit(1);
}

static double dot(const double* a, const double* b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* A shallow valley that runs down to a plain in the west. A game would call talus_terrain_open. */
static talus_terrain make_hillside(void) {
  static float heights[side * side];
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x)
      heights[y * side + x] = (float)(0.15 * fmax(x - 60, 0) + 0.002 * (y - 200) * (y - 200));
  }
  talus_terrain terrain;
  check(talus_terrain_from_heights(heights, sizeof heights / sizeof *heights, side, side, 1, NULL,
                                   &terrain));
  return terrain;
}

static talus_ground ground_under(talus_terrain terrain, const double* position) {
  talus_ground ground;
  check(talus_terrain_grounds(terrain, position, 1, &ground, 1));
  return ground;
}

/* One frame of physics: the ball falls, and the triangle under it pushes back and slows it. */
static void roll(Ball* ball, talus_terrain terrain) {
  const double seconds = 1.0 / frames_per_second, gravity = 9.81, drag = 0.8;
  ball->velocity[2] -= gravity * seconds;
  for (int axis = 0; axis < 3; ++axis) ball->position[axis] += ball->velocity[axis] * seconds;

  const talus_ground ground = ground_under(terrain, ball->position);
  const double* normal = ground.sharp_normal;
  /* Over a hole the height is NaN, and nothing stops the ball. */
  const double sunk = ball_radius - (ball->position[2] - ground.height) * normal[2];
  if (sunk > 0) {
    const double inwards = fmin(dot(ball->velocity, normal), 0);
    ball->position[2] += sunk / normal[2];
    for (int axis = 0; axis < 3; ++axis)
      ball->velocity[axis] = (ball->velocity[axis] - inwards * normal[axis]) * (1 - drag * seconds);
  }
  const int is_slow = sqrt(dot(ball->velocity, ball->velocity)) < 0.05;
  ball->still_frames = is_slow ? ball->still_frames + 1 : 0;
}

/* Follows the ball with the camera, and counts the tiles that edits have changed. */
static talus_update draw(talus_stream stream, const Ball* ball, size_t* changed_tiles) {
  const double* at = ball->position;
  const talus_camera camera = {.struct_size = sizeof camera,
                               .eye = {at[0] + 12, at[1], at[2] + 6},
                               .forward = {-2, 0, -1},
                               .up = {0, 0, 1},
                               .fov_y = 1,
                               .viewport = {1280, 720}};
  talus_update update = {.struct_size = sizeof update};
  check(talus_stream_update_with(stream, &camera, &update));
  /* A renderer frees update.left, uploads update.arrived, and draws update.patches. */

  talus_list list;
  check(talus_stream_changed(stream, sizeof(talus_tile_buffers), &list));
  /* Of each of these, it uploads the texels from changed_first. */
  *changed_tiles += list.count;
  check(talus_list_free(&list));

  check(talus_stream_failures(stream, sizeof(talus_failure), &list));
  const talus_failure* failures = list.items;
  for (size_t i = 0; i < list.count; ++i) puts(failures[i].message);
  check(talus_list_free(&list));
  return update;
}

/* Keeps the ground round the ball in memory, wherever the camera is, and says whether it is. */
static talus_bool keep_ground(talus_collision_stream collision, const Ball* ball) {
  const talus_focus wanted = {{ball->position[0], ball->position[1]}, 32};
  talus_collision_update update = {.struct_size = sizeof update};
  check(talus_collision_stream_update(collision, &wanted, sizeof wanted, 1, &update));
  /* A physics engine would take its shapes from talus_collision_stream_arrived and _changed. */
  const talus_focus needed = {{ball->position[0], ball->position[1]}, ball_radius};
  talus_bool ready = 0;
  check(talus_collision_stream_ready(collision, &needed, sizeof needed, &ready));
  return ready;
}

int main(int argc, char** argv) {
  const int digs = argc == 1;
  if (!digs && (argc > 2 || strcmp(argv[1], "--no-crater") != 0)) {
    puts("usage: game_loop [--no-crater]");
    return 2;
  }
  const talus_terrain terrain = make_hillside();
  const talus_stream_settings settings = {.struct_size = sizeof settings, .change_in_place = 1};
  talus_stream stream;
  check(talus_stream_open_with(terrain, &settings, &stream));
  talus_collision_stream collision;
  check(talus_collision_stream_open(terrain, NULL, &collision));

  Ball ball = {.position = {150, 202}};
  ball.position[2] = ground_under(terrain, ball.position).height + 2;
  size_t changed_tiles = 0;
  while (!draw(stream, &ball, &changed_tiles).settled) {
    /* The loading screen. */
  }

  const talus_crater crater = {
      .struct_size = sizeof crater, .centre = {120, 200}, .radius = 10, .depth = 4, .rim = 0.3};
  int frame = 0;
  while (frame < most_frames && ball.still_frames < 2 * frames_per_second) {
    if (keep_ground(collision, &ball)) {
      if (++frame == frames_per_second && digs) check(talus_edit_dig(terrain, &crater, NULL));
      roll(&ball, terrain);
    }
    draw(stream, &ball, &changed_tiles);
  }
  while (!draw(stream, &ball, &changed_tiles).settled) {
    /* Lets the picture catch up, since nothing here waits for a screen. */
  }

  double drawn = 0;
  check(talus_stream_heights(stream, ball.position, 1, &drawn, 1));
  const double *centre = crater.centre, radius = crater.radius;
  const talus_area site = {{centre[0] - radius, centre[1] - radius},
                           {centre[0] + radius, centre[1] + radius}};
  talus_height_range heights;
  check(talus_terrain_height_range(terrain, &site, -1, &heights));
  printf("the ball %s at %.2f %.2f %.2f after %.1f s, on ground drawn at %.2f\n",
         frame < most_frames ? "rests" : "still moves", ball.position[0], ball.position[1],
         ball.position[2], (double)frame / frames_per_second, drawn);
  printf("the lowest ground at the crater's site is %.2f, and %zu tiles changed\n", heights.low,
         changed_tiles);

  check(talus_collision_stream_close(collision));
  check(talus_stream_close(stream));
  check(talus_terrain_close(terrain));
  return 0;
}
