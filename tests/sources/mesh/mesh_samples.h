#pragma once

#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

#include "core/bytes.h"

/// One sloping rectangle in map coordinates, in each format. It reaches from 500000.001,
/// 5200000.002 at a height of 10 to 4 m east and 3 m north of there, at a height of 14.
namespace talus::testing {

inline const std::vector<double> sample_bounds{500000.001, 5200000.002, 10,
                                               500004.001, 5200003.002, 14};
inline constexpr double sample_area = 20;
inline constexpr std::array<std::array<double, 3>, 4> sample_corners{
    {{500000.001, 5200000.002, 10},
     {500004.001, 5200000.002, 10},
     {500004.001, 5200003.002, 14},
     {500000.001, 5200003.002, 14}}};

/// `pattern` for each of `which` corners: {0} is x, {1} y, {2} z and {3} its number from 1.
inline std::string each_corner(std::string_view pattern,
                               const std::vector<int>& which = {0, 1, 2, 3}) {
  std::string text;
  for (const int i : which) {
    const auto [x, y, z] = sample_corners.at(i);
    text += fmt::format(fmt::runtime(pattern), x, y, z, i + 1);
  }
  return text;
}

inline std::string sample_obj() { return each_corner("v {0} {1} {2}\n") + "f 1 2 3 4\n"; }

inline std::string sample_ply_header(const std::string& format, int faces) {
  return fmt::format(
      "ply\nformat {} 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty double "
      "z\n"
      "property uchar red\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
      format, faces);
}

inline std::string sample_text_ply() {
  return sample_ply_header("ascii", 1) + each_corner("{0} {1} {2} 255\n") + "4 0 1 2 3\n";
}

inline std::string sample_binary_ply(bool big_endian, int last_index = 3) {
  std::string text =
      sample_ply_header(big_endian ? "binary_big_endian" : "binary_little_endian", 2);
  const auto put = [&](auto value) {
    const std::string_view bytes(reinterpret_cast<const char*>(&value), sizeof value);
    text += big_endian ? std::string(bytes.rbegin(), bytes.rend()) : std::string(bytes);
  };
  for (const auto& corner : sample_corners) {
    for (const double value : corner) put(value);
    put(uint8_t{255});
  }
  for (const auto& face : {std::array{0, 1, 2}, std::array{0, 2, last_index}}) {
    put(uint8_t{3});
    for (const int index : face) put(index);
  }
  return text;
}

inline std::string sample_text_stl() {
  const auto facet = [](const std::vector<int>& which) {
    return "facet normal 0 0 1\nouter loop\n" + each_corner("vertex {0} {1} {2}\n", which) +
           "endloop\nendfacet\n";
  };
  return "solid hill\n" + facet({0, 1, 2}) + facet({0, 2, 3}) + "endsolid hill\n";
}

/// Small positions under a node that carries the map coordinates. `buffer` is more JSON members.
inline std::string sample_gltf_json(const std::string& buffer, double east = 500000.001,
                                    double north = 5200000.002) {
  return fmt::format(R"({{"asset": {{"version": "2.0"}}, "scene": 0, "scenes": [{{"nodes": [0]}}],
"nodes": [{{"name": "site", "translation": [{}, 10, {}], "children": [1]}}, {{"name": "hill", "mesh": 0}}],
"meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1, "material": 0}}]}}],
"materials": [{{"name": "grass", "pbrMetallicRoughness": {{"baseColorFactor": [0, 1, 0, 1]}}}}],
"accessors": [{{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}},
              {{"bufferView": 0, "byteOffset": 48, "componentType": 5123, "count": 6, "type": "SCALAR"}}],
"bufferViews": [{{"buffer": 0, "byteLength": 60}}], "buffers": [{{"byteLength": 60{}}}]}})",
                     east, -north, buffer);
}

inline std::string sample_gltf_buffer(uint16_t last_index = 3) {
  ByteWriter out;
  out.put(std::array<float, 12>{0, 0, 0, 4, 0, 0, 4, 4, -3, 0, 4, -3});
  out.put(std::array<uint16_t, 6>{0, 1, 2, 0, 2, last_index});
  return std::string(text_of(out.take()));
}

inline std::string sample_glb(std::string json = sample_gltf_json(""),
                              const std::string& buffer = sample_gltf_buffer()) {
  json.resize((json.size() + 3) / 4 * 4, ' ');
  ByteWriter out;
  out.put(std::array<uint32_t, 3>{0x46546c67, 2,
                                  static_cast<uint32_t>(28 + json.size() + buffer.size())});
  out.put(std::array<uint32_t, 2>{static_cast<uint32_t>(json.size()), 0x4e4f534a});
  out.put_array(json);
  out.put(std::array<uint32_t, 2>{static_cast<uint32_t>(buffer.size()), 0x004e4942});
  out.put_array(buffer);
  return std::string(text_of(out.take()));
}

/// In metres, z up. `settings` are more of the model's properties.
inline std::string sample_text_fbx(const std::string& settings = "") {
  return R"(; FBX 7.4.0 project file
FBXHeaderExtension: { FBXHeaderVersion: 1003
  FBXVersion: 7400
}
GlobalSettings: { Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "FrontAxis", "int", "Integer", "",1
  P: "FrontAxisSign", "int", "Integer", "",-1
  P: "UnitScaleFactor", "double", "Number", "",100
} }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *12 { a: )" +
         each_corner("{0},{1},{2},\n", {0, 1, 2}) + each_corner("{0},{1},{2}", {3}) + R"( }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
  }
  Model: 2, "Model::hill", "Mesh" { Properties70: {
)" + settings +
         R"(
  } }
  Material: 3, "Material::grass", "" { Properties70: { P: "DiffuseColor", "Color", "", "A",0,1,0 } }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
  C: "OO",3,2
}
)";
}

inline std::string dxf_section(const std::string& name, const std::string& body) {
  return "0\nSECTION\n2\n" + name + "\n" + body + "0\nENDSEC\n";
}
inline std::string dxf_drawing(const std::string& entities, const std::string& before = "") {
  return before + dxf_section("ENTITIES", entities) + "0\nEOF\n";
}
inline std::string dxf_face() {
  std::string text = "0\n3DFACE\n8\nground\n";
  for (int i = 0; i < 4; ++i) {
    const auto [x, y, z] = sample_corners.at(i);
    text += fmt::format("1{0}\n{1}\n2{0}\n{2}\n3{0}\n{3}\n", i, x, y, z);
  }
  return text;
}
inline std::string dxf_polyface() {
  return "0\nPOLYLINE\n8\nground\n70\n64\n" +
         each_corner("0\nVERTEX\n10\n{0}\n20\n{1}\n30\n{2}\n70\n192\n") +
         "0\nVERTEX\n70\n128\n71\n1\n72\n-2\n73\n3\n74\n4\n0\nSEQEND\n";
}
inline std::string dxf_grid() {
  return "0\nPOLYLINE\n8\nground\n70\n16\n71\n2\n72\n2\n" +
         each_corner("0\nVERTEX\n10\n{0}\n20\n{1}\n30\n{2}\n70\n64\n", {0, 1, 3, 2}) +
         "0\nSEQEND\n";
}
inline std::string dxf_mesh() {
  return "0\nMESH\n8\nground\n100\nAcDbSubDMesh\n71\n2\n91\n0\n92\n4\n" +
         each_corner("10\n{0}\n20\n{1}\n30\n{2}\n") +
         "93\n5\n90\n4\n90\n0\n90\n1\n90\n2\n90\n3\n94\n1\n90\n0\n90\n1\n";
}

inline std::string sample_landxml() {
  return "<?xml version=\"1.0\"?>\n<LandXML>\n<Units><Metric linearUnit=\"meter\"/></Units>\n"
         "<CoordinateSystem epsgCode=\"32633\"/>\n<Surfaces><Surface "
         "name=\"EG\"><Definition><Pnts>\n" +
         each_corner("<P id=\"{3}\">{1} {0} {2}</P>\n") +
         "</Pnts><Faces>\n<F>1 2 3</F>\n<F>1 3 4</F>\n<F i=\"1\">1 2 4</F>\n"
         "</Faces></Definition></Surface></Surfaces>\n</LandXML>\n";
}

inline std::string sample_citygml() {
  const auto triangle = [](const std::vector<int>& which) {
    return "<gml:Triangle><gml:exterior><gml:LinearRing><gml:posList>" +
           each_corner("{0} {1} {2} ", which) +
           "</gml:posList></gml:LinearRing></gml:exterior></gml:Triangle>\n";
  };
  return "<CityModel><gml:boundedBy><gml:Envelope "
         "srsName=\"urn:ogc:def:crs:EPSG::32633\"/></gml:boundedBy>\n"
         "<dem:TINRelief gml:id=\"hill\"><dem:tin><gml:TriangulatedSurface>\n" +
         triangle({0, 1, 2, 0}) + triangle({0, 2, 3, 0}) +
         "</gml:TriangulatedSurface></dem:tin></dem:TINRelief></CityModel>\n";
}

inline std::string cityjson_header() {
  return R"({"type": "CityJSON", "metadata": {"referenceSystem": "https://www.opengis.net/def/crs/EPSG/0/32633"}, )"
         R"("transform": {"scale": [0.001, 0.001, 0.001], "translate": [500000, 5200000, 0]}, )";
}
inline std::string cityjson_body() {
  return R"("CityObjects": {"hill": {"type": "TINRelief", "geometry": [)"
         R"({"type": "CompositeSurface", "lod": "0", "boundaries": [[[0, 1, 2]]]}, )"
         R"({"type": "Solid", "lod": "1.2", "boundaries": [[[[0, 1, 2, 3]]]]}]}}, )"
         R"("vertices": [[1, 2, 10000], [4001, 2, 10000], [4001, 3002, 14000], [1, 3002, 14000]]})"
         "\n";
}

inline std::string sample_scenery() {
  return "node -1 0 none triangle_fan grass\n" +
         each_corner("{0} {2} -{1} 0 1 0 0 0 end\n", {0, 1, 2}) +
         each_corner("{0} {2} -{1} 0 1 0 0 0 endtri\n", {3});
}

struct MeshSample {
  std::string name;
  std::string content;
  bool is_text = true;
};

inline std::vector<MeshSample> mesh_samples() {
  return {
      {"quad.obj", sample_obj()},
      {"text.ply", sample_text_ply()},
      {"little.ply", sample_binary_ply(false), false},
      {"big.ply", sample_binary_ply(true), false},
      {"text.stl", sample_text_stl()},
      {"node.glb", sample_glb(), false},
      {"text.fbx", sample_text_fbx()},
      {"face.dxf", dxf_drawing(dxf_face())},
      {"polyface.dxf", dxf_drawing(dxf_polyface())},
      {"grid.dxf", dxf_drawing(dxf_grid())},
      {"mesh.dxf", dxf_drawing(dxf_mesh())},
      {"surface.xml", sample_landxml()},
      {"relief.gml", sample_citygml()},
      {"city.json", cityjson_header() + cityjson_body()},
      {"city.jsonl", cityjson_header() +
                         R"("CityObjects": {}, "vertices": []})"
                         "\n"
                         R"({"type": "CityJSONFeature", )" +
                         cityjson_body()},
      {"line.scn", sample_scenery()},
  };
}

}  // namespace talus::testing
