// The C API against the C++ runtime that it wraps.
#include <random>

#include "c_api/runtime/c_support.h"
#include "talus/runtime/collision.h"
#include "talus/runtime/edits.h"
#include "talus/runtime/instances.h"
#include "talus/runtime/paint_weights.h"
#include "talus/runtime/streaming.h"

namespace talus::testing {
namespace {

using ::testing::ElementsAreArray;
using ::testing::NanSensitiveDoubleEq;
using ::testing::NanSensitiveFloatEq;
using ::testing::Pointwise;

/// The same placed terrain, on both sides.
struct BothSides {
  explicit BothSides(Layer surface)
      : cpp(Terrain::open(every_layer, {surface}).placed({{-1e6, -5.2e6, 5}, {2, 1, 3}})) {
    const talus_terrain_options options{
        sizeof options,
        surface == Layer::mesh ? TALUS_SURFACE_MESH : TALUS_SURFACE_HEIGHT,
        0,
        {-1e6, -5.2e6, 5},
        {2, 1, 3}};
    TALUS_EXPECT_OK(talus_terrain_open(every_layer, &options, &c));
  }

  Terrain cpp;
  talus_terrain c{};
};

const Box2 wood{{860, 2}, {960, 38}};
const talus_area c_wood{{860, 2}, {960, 38}};

TEST(CAnswers, QueriesAgreeOnBothSurfaces) {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (const Layer surface : {Layer::height, Layer::mesh}) {
    const BothSides both(surface);
    int hits = 0;
    for (int i = 0; i < 200; ++i) {
      const glm::dvec3 from(between(-20, 1220), between(-5, 45), 1950);
      const glm::dvec3 to(from.x + between(-50, 50), between(0, 40), between(1750, 1900));
      const glm::dvec3 way = to - from;
      const talus_ray ray{{from.x, from.y, from.z}, {way.x, way.y, way.z}};
      talus_hit hit{};
      TALUS_EXPECT_OK(talus_terrain_ray_hits(both.c, &ray, 1, &hit, sizeof hit, 1));
      const std::optional<RayHit> expected = both.cpp.ray_cast({from, way});
      ASSERT_EQ(hit.terrain, expected ? 0 : -1);
      if (expected) {
        ++hits;
        EXPECT_EQ(glm::make_vec3(hit.position), expected->position);
        EXPECT_EQ(glm::make_vec3(hit.normal), expected->normal);
        EXPECT_EQ(hit.material, expected->material);
      }
      uint8_t clear = 2;
      TALUS_EXPECT_OK(talus_terrain_lines_of_sight(both.c, &from.x, &to.x, 1, &clear, 1));
      EXPECT_EQ(clear, both.cpp.line_of_sight(from, to));
      double height = 0;
      TALUS_EXPECT_OK(talus_terrain_bilinear_heights(both.c, &from.x, 1, &height, 1));
      EXPECT_THAT(height, NanSensitiveDoubleEq(both.cpp.bilinear_height(from).value_or(NAN)));
      std::vector<float> weights(both.cpp.materials().size());
      TALUS_EXPECT_OK(
          talus_terrain_paint_weights(both.c, &from.x, 1, weights.data(), weights.size()));
      if (!std::isnan(height)) {
        EXPECT_EQ(weights, paint_weights(both.cpp, from));
      }
    }
    EXPECT_GT(hits, 100);
    EXPECT_LT(hits, 200);
  }
}

TEST(CAnswers, CollisionAndInstancesAgree) {
  const BothSides both(Layer::height);
  CList<talus_collision> found;
  TALUS_EXPECT_OK(talus_terrain_collision_heightfield(both.c, &c_wood, 0, sizeof(talus_collision),
                                                      found.out()));
  const CollisionHeightfield field = collision_heightfield(both.cpp, wood);
  ASSERT_EQ(found.size(), 1U);
  ASSERT_EQ(glm::make_vec2(found[0].size), field.size);
  EXPECT_EQ(glm::make_vec3(found[0].heights_origin), field.origin);
  EXPECT_EQ(glm::make_vec2(found[0].spacing), glm::dvec2(4, 2));
  EXPECT_THAT(field.heights,
              Pointwise(NanSensitiveFloatEq(),
                        std::vector(found[0].heights, found[0].heights + field.heights.size())));
  EXPECT_THAT(field.materials, ElementsAreArray(found[0].sample_materials, field.heights.size()));

  TALUS_EXPECT_OK(
      talus_terrain_collision_mesh(both.c, &c_wood, sizeof(talus_collision), found.out()));
  const CollisionMesh mesh = collision_mesh(both.cpp, wood);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(glm::make_vec3(found[0].mesh_origin), mesh.origin);
  EXPECT_THAT(mesh.indices, ElementsAreArray(found[0].indices, found[0].index_count));
  EXPECT_THAT(mesh.positions,
              ElementsAreArray(reinterpret_cast<const glm::vec3*>(found[0].positions),
                               found[0].vertex_count));
  EXPECT_THAT(mesh.materials,
              ElementsAreArray(found[0].triangle_materials, mesh.indices.size() / 3));

  CList<talus_instance> trees;
  TALUS_EXPECT_OK(talus_terrain_instances_in(both.c, &c_wood, sizeof(talus_instance), trees.out()));
  const std::vector<Instance> expected = Instances::open(both.cpp)->within(wood);
  ASSERT_GT(expected.size(), 5U);
  ASSERT_EQ(trees.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_EQ(glm::make_vec3(trees[i].position), expected[i].position);
    EXPECT_EQ(trees[i].turn, expected[i].turn);
    EXPECT_EQ(trees[i].scale, expected[i].scale);
  }
}

TEST(CAnswers, EachEditDoesWhatTheEditorDoes) {
  const BothSides both(Layer::height);
  TerrainEditor editor(both.cpp);
  const Brush brush{{900, 20}, 12, 0.3};
  const talus_brush c_brush{sizeof c_brush, {900, 20}, 12, 0.3};
  const talus_crater crater{sizeof crater, {890, 22}, 9, 3, 0.4};
  talus_sample_box changed{};
  const auto same = [&](talus_status status, const SampleBox& expected) {
    TALUS_EXPECT_OK(status);
    EXPECT_FALSE(expected.empty());
    EXPECT_EQ((SampleBox{glm::make_vec2(changed.first), glm::make_vec2(changed.size)}), expected);
    CList<uint8_t> saved;
    TALUS_EXPECT_OK(talus_edit_save(both.c, saved.out()));
    EXPECT_THAT(editor.save(), ElementsAreArray(saved.items().data(), saved.size()));
  };
  same(talus_edit_dig(both.c, &crater, &changed), editor.dig({{890, 22}, 9, 3, 0.4}));
  same(talus_edit_raise(both.c, &c_brush, 2, &changed), editor.raise(brush, 2));
  same(talus_edit_flatten(both.c, &c_brush, 1890, 0.5, &changed), editor.flatten(brush, 1890, 0.5));
  same(talus_edit_smooth(both.c, &c_brush, 0.7, &changed), editor.smooth(brush, 0.7));
  same(talus_edit_paint(both.c, &c_brush, 3, 0.6, &changed), editor.paint(brush, 3, 0.6));
  same(talus_edit_cut_hole(both.c, &c_brush, &changed), editor.cut_hole(brush));
  same(talus_edit_fill_hole(both.c, &c_brush, &changed), editor.fill_hole(brush));
  same(talus_edit_revert(both.c, &changed), editor.revert());
}

TEST(CAnswers, AStreamsSettingsAllReachIt) {
  const talus_terrain c_ground = c_slope(600);
  std::vector<float> heights(size_t{600} * 600);
  for (size_t i = 0; i < heights.size(); ++i) heights[i] = static_cast<float>(i % 600) / 10;
  const std::vector<double> ranges{70, 150, 400};
  HeightStream expected(Terrain::from_heights(heights, {600, 600}),
                        {.executor = [](const auto& load) { load(); }},
                        {.patch_quads = 8, .morph_start = 0.8, .ranges = ranges});
  View view = View::perspective({300, 200, 70}, {0, 0, -1}, {0, 1, 0}, 2.5, {800, 800});
  view.far_distance = 130;
  while (!expected.update(view).settled) {
  }

  const talus_stream_settings settings{.struct_size = sizeof settings,
                                       .patch_quads = 8,
                                       .morph_start = 0.8,
                                       .ranges = ranges.data(),
                                       .range_count = ranges.size(),
                                       .executor = c_immediate()};
  talus_stream stream{};
  TALUS_EXPECT_OK(talus_stream_open_with(c_ground, &settings, &stream));
  talus_camera camera = c_looking_down(view.eye);
  camera.far_distance = 130;
  const talus_update update = c_settle(stream, camera);
  const std::span<const Patch> patches = expected.selection().patches();
  ASSERT_EQ(update.patch_count, patches.size());
  ASSERT_GT(patches.size(), 20U);
  std::vector<glm::dvec3> vertices(81);
  for (size_t i = 0; i < patches.size(); ++i) {
    EXPECT_EQ(update.patches[i].morph_start, expected.selection().band(patches[i].lod).start);
    TALUS_EXPECT_OK(talus_stream_vertices(stream, i, &vertices[0].x, vertices.size()));
    EXPECT_EQ(vertices[3 * 9 + 5], expected.vertex(patches[i], {5, 3}));
  }
  EXPECT_EQ(talus_stream_vertices(stream, 0, &vertices[0].x, 80), TALUS_SHORT_BUFFER);
  EXPECT_EQ(talus_stream_vertices(stream, patches.size(), &vertices[0].x, 81),
            TALUS_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace talus::testing
