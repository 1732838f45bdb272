// Written by hand: OGR and dxflib read neither MESH entities nor binary DXF, and are slower.

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/dxf_names.h"
#include "sources/mesh/readers/dxf_shapes.h"
#include "sources/mesh/readers/dxf_walk.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/transforms.h"

namespace talus {
namespace {

struct DxfBlock {
  glm::dvec3 base{0};
  std::vector<DxfShape> shapes;
  std::vector<DxfInsert> inserts;
  /// The block's number of faces, including those of nested blocks, once they have been counted.
  std::optional<double> faces;
};

class DxfReader {
 public:
  DxfReader(MeshInput& input, MeshSink& sink, bool is_converted)
      : path_(input.path()),
        sink_(sink),
        records_(input),
        names_(input, records_.is_binary(), is_converted) {}

  void read() {
    sink_.findings().declared = {.format = records_.is_binary() ? "DXF, binary" : "DXF",
                                 .up = UpAxis::z};
    walk_dxf(
        records_, names_, blocks_, [this] { read_header(); },
        [this](DxfBlock* block) { read_entity(block); });
    sink_.findings().summary.count("other_entities_skipped", skipped_);
  }

 private:
  void read_header() {
    sink_.findings().declared.unit = dxf_header_unit(records_);
    names_.read_header(records_);
  }

  void read_entity(DxfBlock* block) {
    const std::string_view type = records_.type();
    if (type == "VERTEX" || type == "SEQEND" || type == "ATTRIB") return;
    const bool is_on_paper = records_.integer(67) == 1;
    if (type == "INSERT" && !is_on_paper) return add_insert(read_dxf_insert(records_), block);
    if (type.starts_with("AECC_") && type.ends_with("_SURFACE")) {
      sink_.findings().summary.warn(
          path_ +
          ": it holds a Civil 3D surface, which only Civil 3D reads. Export that as LandXML.");
    }
    const bool is_invisible = records_.integer(60) == 1;
    DxfShape shape = type == "3DFACE"     ? read_dxf_face(records_)
                     : type == "MESH"     ? read_dxf_mesh(records_)
                     : type == "POLYLINE" ? read_dxf_polyline(records_)
                                          : DxfShape{};
    shape.is_invisible = is_invisible;
    if (shape.face_ends.empty() || is_on_paper) {
      if (block == nullptr) ++skipped_;
    } else if (block != nullptr) {
      block->shapes.push_back(std::move(shape));
    } else {
      sink_.add_origin(glm::dvec3(0));
      emit(shape, glm::dmat4(1), "0");
    }
  }

  void add_insert(const DxfInsert& insert, DxfBlock* block) {
    if (block != nullptr) return block->inserts.push_back(insert);
    const double faces = faces_of(insert, 0);
    if (faces == 0) {
      ++skipped_;
      return;
    }
    inserted_faces_ += faces;
    if (inserted_faces_ > max_repeated_faces) {
      records_.fail_here(
          fmt::format("its blocks expand to more than {:.0f} faces", max_repeated_faces));
    }
    sink_.add_origin(insert.placing[3]);
    emit(insert, glm::dmat4(1), "0");
  }

  double faces_of(const DxfInsert& insert, size_t depth) {
    const auto found = blocks_.find(lower_case(insert.block));
    if (found == blocks_.end()) {
      sink_.findings().summary.warn(fmt::format("{}: block {} is inserted but never defined", path_,
                                                quoted_excerpt(insert.block)));
      return 0;
    }
    DxfBlock& block = found->second;
    if (!block.faces) {
      check_depth(insert, depth);
      double faces = 0;
      for (const DxfShape& shape : block.shapes)
        faces += static_cast<double>(shape.face_ends.size());
      for (const DxfInsert& inner : block.inserts) faces += faces_of(inner, depth + 1);
      block.faces = faces;
    }
    return *block.faces * insert.copies.x * insert.copies.y;
  }

  void check_depth(const DxfInsert& insert, size_t depth) const {
    if (depth < max_mesh_nesting) return;
    records_.fail_here(fmt::format("block {} holds itself, or blocks nest more than {} deep",
                                   quoted_excerpt(insert.block), max_mesh_nesting));
  }

  void emit(const DxfInsert& insert, const glm::dmat4& outer, std::string_view outer_layer) {
    if (faces_of(insert, 0) == 0) return;
    check_depth(insert, part_.objects.size());
    const DxfBlock& block = blocks_[lower_case(insert.block)];
    const std::string_view layer = dxf_layer_within(insert.layer, outer_layer);
    part_.objects.push_back(names_.name(insert.block));
    const std::string_view hidden_outside = hidden_by_;
    if (const DxfLayer& own = names_.layer(layer); own.is_frozen) hidden_by_ = own.name;
    if (insert.is_invisible) hidden_by_ = invisible_name;
    for (int row = 0; row < insert.copies.y; ++row) {
      for (int column = 0; column < insert.copies.x; ++column) {
        const glm::dmat4 matrix = insert.matrix_of(outer, {column, row}, block.base);
        for (const DxfShape& shape : block.shapes) emit(shape, matrix, layer);
        for (const DxfInsert& inner : block.inserts) emit(inner, matrix, layer);
      }
    }
    hidden_by_ = hidden_outside;
    part_.objects.pop_back();
  }

  void emit(const DxfShape& shape, const glm::dmat4& matrix, std::string_view outer_layer) {
    const DxfLayer& layer = names_.layer(dxf_layer_within(shape.layer, outer_layer));
    part_.layer = layer.name;
    part_.hidden_by = hidden_by_;
    if (layer.is_frozen || layer.is_off) part_.hidden_by = layer.name;
    if (shape.is_invisible) part_.hidden_by = invisible_name;
    sink_.select(part_);
    sink_.placed_by(matrix);
    const uint32_t first = sink_.release_vertices();
    for (const glm::dvec3& vertex : shape.vertices)
      sink_.vertices().push_back(transformed_point(matrix, vertex));
    size_t at = 0;
    for (const size_t end : shape.face_ends) {
      corners_.clear();
      for (; at < end; ++at) corners_.push_back(first + shape.corners[at]);
      sink_.polygon(corners_);
    }
  }

  std::string path_;
  MeshSink& sink_;
  DxfRecords records_;
  DxfNames names_;
  std::map<std::string, DxfBlock> blocks_;
  /// The one being defined.
  MeshPart part_;
  /// What hides the insert that is being read.
  std::string_view hidden_by_;
  std::vector<uint32_t> corners_;
  int64_t skipped_ = 0;
  double inserted_faces_ = 0;
};

}  // namespace

void read_dxf(MeshInput& input, MeshSink& sink) { DxfReader(input, sink, false).read(); }

void read_converted_dxf(MeshInput& input, MeshSink& sink) { DxfReader(input, sink, true).read(); }

}  // namespace talus
