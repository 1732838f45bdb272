#include "export/cad/dxf_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "export/cad/cad_crs.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

/// The start of `text` that fits one string of extended data, on one line. Says whether that is
/// all.
bool put_dxf_string(std::string_view text, std::string& groups) {
  constexpr size_t longest = 255;
  std::string written;
  // The longest start that splits neither an escape nor a letter.
  size_t length = 0;
  for (const char letter : text) {
    if ((letter & 0xc0) != 0x80 && written.size() <= longest) length = written.size();
    // A caret escapes itself before a space, and a control character before its letter.
    if (static_cast<uint8_t>(letter) < ' ') {
      written += {'^', static_cast<char>(letter + '@')};
    } else {
      written += letter == '^' ? std::string_view("^ ") : std::string_view(&letter, 1);
    }
  }
  if (written.size() <= longest) length = written.size();
  groups += fmt::format("1000\n{}\n", std::string_view(written).substr(0, length));
  return length == written.size();
}

}  // namespace

DxfExtendedData dxf_extended_data(std::span<const Attribute> attributes) {
  // An entity may have 16 kB, and AutoCAD holds two bytes for each letter.
  constexpr size_t most_bytes = 7500;
  if (attributes.empty()) return {};
  DxfExtendedData data{fmt::format("1001\n{}\n", DxfFrame::application)};
  for (const Attribute& attribute : attributes) {
    const std::string text = shown_text(attribute.name + "=" + attribute_text(attribute.value));
    if (data.groups.size() > most_bytes || !put_dxf_string(text, data.groups)) ++data.cut;
  }
  return data;
}

DxfWriter::DxfWriter(const StagedFile& staged, const std::filesystem::path& shown, DrawingUnit unit)
    : staged_(staged),
      shown_(shown),
      unit_(unit),
      frame_(unit),
      entities_(staged, ".entities", shown) {}

uint64_t DxfWriter::start_entity(std::string_view type, std::string_view layer, uint64_t owner) {
  const uint64_t handle = frame_.new_handle();
  entities_ << fmt::format("  0\n{}\n  5\n{:X}\n330\n{:X}\n100\nAcDbEntity\n  8\n{}\n", type,
                           handle, owner, layer);
  return handle;
}

void DxfWriter::put_data(const DxfLabel& label) {
  entities_ << label.data;
  has_extended_data_ |= !label.data.empty();
}

void DxfWriter::put_position(const glm::dvec3& metres, uint64_t number) {
  const glm::dvec3 at =
      unit_ == DrawingUnit::metre ? metres : to_millionths(metres / cad_unit(unit_).metres);
  extent_.add(at);
  entities_ << " 1" << number << "\n" << at.x << "\n 2" << number << "\n" << at.y;
  entities_ << "\n 3" << number << "\n" << at.z << "\n";
}

void DxfWriter::add_point(const DxfLabel& label, const glm::dvec3& point) {
  start_entity("POINT", label.layer);
  entities_ << "100\nAcDbPoint\n";
  put_position(point);
  put_data(label);
}

void DxfWriter::add_line(const DxfLabel& label, std::span<const glm::dvec3> line) {
  const bool is_closed = line.size() > 3 && line.front() == line.back();
  const uint64_t polyline = start_entity("POLYLINE", label.layer);
  // The flag 8 makes it a 3D polyline, and 32 a vertex of one.
  entities_ << "100\nAcDb3dPolyline\n 66\n1\n 10\n0\n 20\n0\n 30\n0\n 70\n"
            << (is_closed ? "9\n" : "8\n");
  put_data(label);
  for (const glm::dvec3& point : line.first(line.size() - (is_closed ? 1 : 0))) {
    start_entity("VERTEX", label.layer, polyline);
    entities_ << "100\nAcDbVertex\n100\nAcDb3dPolylineVertex\n";
    put_position(point);
    entities_ << " 70\n32\n";
  }
  start_entity("SEQEND", label.layer, polyline);
}

void DxfWriter::add_face(const DxfLabel& label, const std::array<glm::dvec3, 3>& corners) {
  start_entity("3DFACE", label.layer);
  entities_ << "100\nAcDbFace\n";
  // A triangle repeats its third corner.
  for (uint64_t corner = 0; corner < 4; ++corner)
    put_position(corners[std::min<uint64_t>(corner, 2)], corner);
  put_data(label);
}

void DxfWriter::finish() {
  if (extent_.empty()) extent_.add(glm::dvec3(0));
  OutputStream file(staged_.path(), shown_);
  file.write(bytes_of(frame_.before_entities(extent_, has_extended_data_)));
  entities_.move_to(file);
  file.write(bytes_of(DxfFrame::after_entities()));
  file.close();
}

}  // namespace talus
