#include "vectors/vector_source.h"

#include <cpl_vsi.h>
#include <gdal_utils.h>

#include "inputs/gdal/gdal_session.h"
#include "support/fixtures.h"

namespace talus {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

class VectorSources : public ::testing::Test {
 protected:
  /// Each item is a feature's members after its id, which counts from 1.
  std::string geojson(const std::vector<std::string>& features) {
    std::string text = R"({"type":"FeatureCollection","name":"things","features":[)";
    for (size_t i = 0; i < features.size(); ++i) {
      text += std::string(i > 0 ? "," : "") + R"({"type":"Feature","id":)" + std::to_string(i + 1) +
              "," + features[i] + "}";
    }
    return folder.write("things.geojson", text + "]}");
  }
  static std::string shape(const std::string& type, const std::string& coordinates,
                           const std::string& properties = "") {
    return R"("geometry":{"type":")" + type + R"(","coordinates":)" + coordinates +
           R"(},"properties":{)" + properties + "}";
  }
  std::string converted(const std::string& from, const std::string& name,
                        std::vector<const char*> arguments) {
    const GdalSession session;
    arguments.push_back(nullptr);
    GDALDatasetH source = GDALOpenEx(from.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr);
    auto* options = GDALVectorTranslateOptionsNew(const_cast<char**>(arguments.data()), nullptr);
    std::string path = folder / name;
    GDALClose(GDALVectorTranslate(path.c_str(), nullptr, 1, &source, options, nullptr));
    GDALVectorTranslateOptionsFree(options);
    GDALClose(source);
    return path;
  }
  std::vector<Feature> read(const std::string& path, const VectorOptions& options = {}) {
    summary = {};
    return VectorSource(path, options).read_all(summary);
  }
  std::string error(const std::string& path, const VectorOptions& options = {}) {
    return testing::error_of([&] { read(path, options); });
  }
  static double area(const Feature& feature) {
    double sum = 0;
    for (const Polygon& polygon : feature.polygons) {
      for (const Ring& ring : polygon.rings) sum += signed_area(ring);
    }
    return sum;
  }

  testing::TempFolder folder;
  Summary summary;
  const VectorOptions on_ramp{.target_crs = "EPSG:32633",
                              .area = Box2{{500000, 5197440}, {502560, 5200000}}};
};

TEST_F(VectorSources, EastComesFirstWhateverTheCrsSays) {
  const std::string point = geojson({shape("Point", "[15.016818,46.942009]")});
  for (const std::string& path : {point, converted(point, "degrees.gpkg", {}),
                                  converted(point, "krueger.gpkg", {"-t_srs", "EPSG:31467"}),
                                  converted(point, "swapped.gml", {}),
                                  converted(point, "packed.shp.zip", {"-f", "ESRI Shapefile"})}) {
    const std::vector<Feature> features = read(path, on_ramp);
    ASSERT_EQ(features.size(), 1) << path;
    EXPECT_NEAR(features[0].points.at(0).x, 501280, 0.2) << path;
    EXPECT_NEAR(features[0].points.at(0).y, 5198720, 0.2) << path;
  }
  EXPECT_TRUE(read(geojson({shape("Point", "[46.942009,15.016818]")}), on_ramp).empty());
  EXPECT_THAT(summary.warnings(), Contains(HasSubstr("miss the terrain")));
}

TEST_F(VectorSources, InvalidGeometryIsRepairedOrSkippedWithItsId) {
  const std::vector<Feature> features = read(geojson({
      shape("Polygon", "[[[0,0],[2,2],[2,0],[0,2],[0,0]]]"),
      shape("Polygon", "[[[0,0],[2,0],[2,2],[0,2]]]"),
      shape("Polygon", "[[[0,0],[0,2],[2,2],[2,0],[0,0]]]"),
      shape("Polygon", "[[[0,0],[2,0],[2,0],[2,2],[0,0]]]"),
      R"("geometry":null,"properties":{})",
      shape("LineString", "[[1,1],[1,1]]"),
      shape("Polygon", "[[[0,0],[1,1],[2,2],[0,0]]]"),
      shape("Polygon", "[[[0,0],[3,0],[3,3],[0,0]]]"),
  }));
  std::vector<double> areas;
  for (const Feature& feature : features) areas.push_back(area(feature));
  EXPECT_THAT(areas, ::testing::ElementsAre(2, 4, 4, 2, 4.5));
  EXPECT_THAT(summary.warnings(),
              ::testing::UnorderedElementsAre(HasSubstr("have no area: feature 1."),
                                              HasSubstr("closing a ring: feature 2."),
                                              HasSubstr("no geometry: feature 5."),
                                              HasSubstr("no length or area: features 6, 7.")));
  EXPECT_EQ(summary.find("repaired_winding"), nullptr);
  EXPECT_EQ(summary.number("repaired_repeated_points"), 1);
}

TEST_F(VectorSources, AttributesKeepTheirTypes) {
  const std::string path =
      geojson({shape("Point", "[1,2]",
                     R"("n":12345678901,"r":2.5,"b":true,"t":"地形","z":null,"d":"2020-02-03")")});
  const std::vector<Attribute> expected{{"n", int64_t{12345678901}},
                                        {"r", 2.5},
                                        {"b", true},
                                        {"t", std::string("地形")},
                                        {"d", std::string("2020-02-03")}};
  EXPECT_TRUE(read(path).at(0).attributes == expected);
  EXPECT_TRUE(read(converted(path, "typed.gpkg", {})).at(0).attributes == expected);
}

TEST_F(VectorSources, WrongNamesGetTheNearestRightOne) {
  const std::string path = geojson({shape("Point", "[1,2]", R"("landuse":"forest","name":"A")")});
  EXPECT_THAT(error(path, {.filter = "landsue = 'forest'"}),
              HasSubstr("nearest name is \"landuse\""));
  EXPECT_THAT(error(path, {.layers = {"thing"}}), HasSubstr("nearest name is \"things\""));
  EXPECT_TRUE(read(path, {.filter = "landuse = 'farm'"}).empty());
  EXPECT_THAT(summary.warnings(), Contains(HasSubstr("no feature matches")));
  EXPECT_THAT(error(folder / "absent.gpkg"), HasSubstr("absent.gpkg: no such file"));
  EXPECT_THAT(error(folder.write("bad.gpkg", "junk")), HasSubstr("bad.gpkg: cannot be read"));
}

TEST_F(VectorSources, AMissingOrImpossibleCrsNamesTheOption) {
  const std::string table = folder.write("plain.csv", "x,y\n500005,5199995\n");
  EXPECT_THAT(error(table, on_ramp), HasSubstr("--source-crs"));
  EXPECT_THAT(error(converted(folder.write("none.csv", "id,WKT\n1,POINT (1 2)\n"), "none.gpkg", {}),
                    on_ramp),
              HasSubstr("--source-crs"));
  // A VRT takes the CRS away, because GDAL 3.6 leaks the word NONE when it parses -a_srs NONE.
  const std::string without_crs = folder.write(
      "none.vrt", R"(<OGRVRTDataSource><OGRVRTLayer name="things"><SrcDataSource>)" +
                      geojson({shape("Point", "[1,2]")}) +
                      "</SrcDataSource><LayerSRS>NULL</LayerSRS></OGRVRTLayer></OGRVRTDataSource>");
  EXPECT_THAT(error(converted(without_crs, "stripped.gpkg", {}), on_ramp),
              HasSubstr("--source-crs"));
  EXPECT_THAT(error(geojson({shape("Point", "[500005,5199995]")}), on_ramp),
              HasSubstr("--source-crs"));
  VectorOptions named = on_ramp;
  named.source_crs = "EPSG:32633";
  EXPECT_EQ(read(table, named).size(), 1);
}

TEST_F(VectorSources, ASpreadsheetReadsAsThePlainTable) {
  const auto plain = read(folder.write("a.csv", "X,Y,Z,zip\n500005.0,5199995.5,500.75,01234\n"));
  const auto saved = read(folder.write(
      "b.csv", "\xef\xbb\xbfSurvey;;\r\nX;Y;Z;zip\r\n500005,0;5199995,5;500,75;01234\r\n;;\r\n"));
  ASSERT_EQ(saved.size(), 1);
  EXPECT_TRUE(saved[0].points == plain.at(0).points);
  EXPECT_TRUE(saved[0].attributes == plain.at(0).attributes);
  EXPECT_EQ(attribute_text(*saved[0].find("zip")), "01234");
  EXPECT_EQ(attribute_number(*saved[0].find("z")), 500.75);
  EXPECT_THAT(error(folder.write("c.csv", "x,y\n1,2\n3,north\n")), HasSubstr("c.csv:3"));
}

TEST_F(VectorSources, RingsGoTheShortWayAndRoundThePole) {
  const std::vector<Feature> features = read(geojson({
      shape("Polygon",
            "[[[179,0],[-179,0],[-179,2],[179,2],[179,0]],"
            "[[-179.5,1],[-179.5,1.5],[-179.25,1.5],[-179.25,1],[-179.5,1]]]"),
      shape("Polygon", "[[[10,-80],[130,-80],[-110,-80],[10,-80]]]"),
      shape("Polygon", "[[[-180,-10],[180,-10],[180,10],[-180,10],[-180,-10]]]"),
  }));
  ASSERT_EQ(features.size(), 3);
  EXPECT_DOUBLE_EQ(area(features[0]), 4 - 0.125);
  EXPECT_DOUBLE_EQ(area(features[1]), 360 * 10);
  EXPECT_DOUBLE_EQ(area(features[2]), 360 * 20);
  EXPECT_EQ(summary.number("crossing_antimeridian"), 2);
}

TEST_F(VectorSources, TheFingerprintFollowsDataAndOptions) {
  const std::string path = geojson({shape("Point", "[1,2]", R"("a":1)")});
  const std::string first = VectorSource(path, {}).fingerprint();
  EXPECT_EQ(VectorSource(path, {}).fingerprint(), first);
  EXPECT_NE(VectorSource(path, {.filter = "a"}).fingerprint(), first);
  EXPECT_NE(VectorSource(geojson({shape("Point", "[1,22]", R"("a":1)")}), {}).fingerprint(), first);
}

using RealDataVectors = testing::RealData;

TEST_F(RealDataVectors, AnyOpenStreetMapTagFilters) {
  Summary summary;
  VectorSource roads(data("vector/andorra.osm.pbf"),
                     {.layers = {"lines"}, .filter = "highway AND bridge IS NOT NULL"});
  EXPECT_EQ(roads.read_all(summary).size(), 144);
  EXPECT_EQ(roads.read_all(summary).size(), 144);
  const std::vector<std::string> slip{"higway"};
  EXPECT_THAT(testing::error_of([&] { roads.check_fields(slip); }), HasSubstr("\"highway\""));
  VectorSource buildings(data("vector/monaco.osm.gz"),
                         {.filter = "building", .points = false, .lines = false});
  EXPECT_NEAR(static_cast<double>(buildings.read_all(summary).size()), 965, 2);
}

TEST_F(RealDataVectors, AShapefileInLatin1GivesUtf8) {
  Summary summary;
  const auto found =
      VectorSource(data("vector/naturalearth"), {.filter = "iso_a3 = 'CIV'"}).read_all(summary);
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(attribute_text(*found[0].find("name")), "Côte d'Ivoire");
}

}  // namespace
}  // namespace talus
