#include "export/cad/dxf_frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "export/cad/cad_crs.h"
#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"

// Groups are written here as "CODE VALUE|", and `dxf_lines` puts each half on its line.
namespace talus {
namespace {

// The handles of the objects that others point to. Those of tables and their fixed records are
// written where they stand, and are all below the first layer's.
constexpr std::string_view model_space_handle = "1F";
static_assert(DxfFrame::model_space == 0x1f);
constexpr std::string_view plot_style_handle = "F";
constexpr uint64_t first_layer_handle = 0x30;

std::string dxf_lines(std::string_view groups) {
  std::string text;
  for (size_t end = 0; (end = groups.find('|')) != std::string_view::npos;
       groups.remove_prefix(end + 1)) {
    const size_t space = groups.find(' ');
    text += fmt::format("{:>3}\n{}\n", groups.substr(0, space),
                        groups.substr(space + 1, end - space - 1));
  }
  return text;
}

/// Without what AutoCAD forbids in a name, or would take for an escape.
std::string legal_layer_name(const std::string& material) {
  std::string name = shown_text(material);
  const auto is_forbidden = [](char letter) {
    constexpr std::string_view forbidden = "<>/\\\":;?*|,=`^\x7f";
    return static_cast<uint8_t>(letter) < ' ' || forbidden.find(letter) != std::string_view::npos;
  };
  std::ranges::replace_if(name, is_forbidden, '_');
  // AutoCAD takes 255 letters, and a number may have to follow.
  size_t length = std::min<size_t>(name.size(), 240);
  while ((name[length] & 0xc0) == 0x80) --length;
  name = std::string(without_outer_space(std::string_view(name).substr(0, length)));
  return name.empty() ? "ground" : name;
}

/// As 0xRRGGBB in sRGB.
int true_colour(const glm::dvec3& linear) {
  int colour = 0;
  for (int i = 0; i < 3; ++i) {
    const double part = std::clamp(linear[i], 0.0, 1.0);
    const double shown = part <= 0.0031308 ? 12.92 * part : 1.055 * std::pow(part, 1 / 2.4) - 0.055;
    colour = colour * 256 + static_cast<int>(std::lround(255 * shown));
  }
  return colour;
}

class DxfTable {
 public:
  DxfTable(std::string_view name, std::string_view handle, std::string_view record_class = {})
      : name_(name), handle_(handle), record_class_(record_class) {}

  DxfTable& add(std::string_view handle, std::string_view name, std::string_view groups) {
    records_ += fmt::format(
        "0 {}|{} {}|330 {}|100 AcDbSymbolTableRecord|100 AcDb{}TableRecord|2 {}|{}", name_,
        name_ == "DIMSTYLE" ? 105 : 5, handle, handle_, record_class_, name, groups);
    ++count_;
    return *this;
  }

  [[nodiscard]] std::string groups() const {
    // The count is a 16-bit number, and only a hint.
    return fmt::format("0 TABLE|2 {}|5 {}|330 0|100 AcDbSymbolTable|70 {}|{}{}0 ENDTAB|", name_,
                       handle_, std::min(count_, 32767),
                       name_ == "DIMSTYLE" ? "100 AcDbDimStyleTable|" : "", records_);
  }

 private:
  std::string_view name_;
  std::string_view handle_;
  std::string_view record_class_;
  std::string records_;
  int count_ = 0;
};

/// The drawing opens with all of the ground in view, from above.
std::string viewport_table(const Box3& extent) {
  const std::string view = fmt::format(
      "70 0|10 0|20 0|11 1|21 1|12 {:.3f}|22 {:.3f}|13 0|23 0|14 1|24 1|15 10|25 10|16 0|26 0|36 1|"
      "17 0|27 0|37 0|40 {:.3f}|41 1|42 50|43 0|44 0|50 0|51 0|71 0|72 1000|73 1|74 3|75 0|76 0|"
      "77 0|78 0|",
      extent.centre().x, extent.centre().y,
      1.1 * std::max({extent.size().x, extent.size().y, 1.0}));
  return DxfTable("VPORT", "8", "Viewport").add("29", "*Active", view).groups();
}

std::string line_type_table() {
  constexpr std::string_view solid = "70 0|3 |72 65|73 0|40 0|";
  return DxfTable("LTYPE", "5", "Linetype")
      .add("14", "ByBlock", solid)
      .add("15", "ByLayer", solid)
      .add("16", "Continuous", solid)
      .groups();
}

std::string tables_after_layers(bool has_extended_data) {
  DxfTable applications("APPID", "9", "RegApp");
  applications.add("12", "ACAD", "70 0|");
  if (has_extended_data) applications.add("13", DxfFrame::application, "70 0|");
  return DxfTable("STYLE", "3", "TextStyle")
             .add("11", "Standard", "70 0|40 0|41 1|50 0|71 0|42 2.5|3 txt|4 |")
             .groups() +
         DxfTable("VIEW", "6").groups() + DxfTable("UCS", "7").groups() + applications.groups() +
         DxfTable("DIMSTYLE", "A", "DimStyle").add("27", "Standard", "70 0|340 11|").groups() +
         DxfTable("BLOCK_RECORD", "1", "Block")
             .add(model_space_handle, "*Model_Space", "")
             .add("1B", "*Paper_Space", "")
             .groups();
}

std::string empty_block(std::string_view name, std::string_view record, int handle) {
  return fmt::format(
      "0 BLOCK|5 {2:X}|330 {1}|100 AcDbEntity|{4}8 0|100 AcDbBlockBegin|2 {0}|70 0|10 0|20 0|30 0|"
      "3 {0}|1 |0 ENDBLK|5 {3:X}|330 {1}|100 AcDbEntity|{4}8 0|100 AcDbBlockEnd|",
      name, record, handle, handle + 1, record == model_space_handle ? "" : "67 1|");
}

std::string dxf_section(std::string_view name, std::string_view groups) {
  return fmt::format("0 SECTION|2 {}|{}0 ENDSEC|", name, groups);
}

}  // namespace

DxfFrame::DxfFrame(DrawingUnit unit)
    : unit_(unit),
      next_handle_(first_layer_handle + 1),
      layers_{{.name = "0", .handle = first_layer_handle}} {}

std::string DxfFrame::add_layer(const Material& material) {
  const std::string legal = legal_layer_name(material.name);
  std::string name = legal;
  for (int number = 2; !taken_.insert(case_folded(name)).second; ++number)
    name = fmt::format("{}_{}", legal, number);
  if (name == "0") {
    layers_.front().colour = material.colour;
  } else {
    layers_.push_back({name, material.colour, new_handle()});
  }
  return name;
}

std::string DxfFrame::layer_table() const {
  DxfTable table("LAYER", "2", "Layer");
  for (const DxfLayer& own : layers_) {
    const std::string colour =
        own.colour == Material().colour ? "" : fmt::format("420 {}|", true_colour(own.colour));
    table.add(fmt::format("{:X}", own.handle), own.name,
              fmt::format("70 0|62 7|{}6 Continuous|370 -3|390 {}|", colour, plot_style_handle));
  }
  return table.groups();
}

std::string DxfFrame::before_entities(const Box3& extent, bool has_extended_data) const {
  const std::string header = fmt::format(
      "9 $ACADVER|1 AC1021|9 $DWGCODEPAGE|3 ANSI_1252|9 $EXTMIN|10 {}|20 {}|30 {}|"
      "9 $EXTMAX|10 {}|20 {}|30 {}|9 $HANDSEED|5 {:X}|9 $MEASUREMENT|70 {}|9 $INSUNITS|70 {}|",
      extent.low.x, extent.low.y, extent.low.z, extent.high.x, extent.high.y, extent.high.z,
      next_handle_, unit_ == DrawingUnit::metre ? 1 : 0, cad_unit(unit_).dxf_code);
  constexpr std::string_view classes =
      "0 CLASS|1 ACDBDICTIONARYWDFLT|2 AcDbDictionaryWithDefault|3 ObjectDBX Classes|90 0|91 1|"
      "280 0|281 0|0 CLASS|1 ACDBPLACEHOLDER|2 AcDbPlaceHolder|3 ObjectDBX Classes|90 0|91 1|280 0|"
      "281 0|";
  return dxf_lines(dxf_section("HEADER", header) + dxf_section("CLASSES", classes) +
                   dxf_section("TABLES", viewport_table(extent) + line_type_table() +
                                             layer_table() +
                                             tables_after_layers(has_extended_data)) +
                   dxf_section("BLOCKS", empty_block("*Model_Space", model_space_handle, 0x20) +
                                             empty_block("*Paper_Space", "1B", 0x1c)) +
                   "0 SECTION|2 ENTITIES|");
}

std::string DxfFrame::after_entities() {
  const std::string objects = fmt::format(
      "0 DICTIONARY|5 C|330 0|100 AcDbDictionary|281 1|3 ACAD_GROUP|350 D|3 ACAD_PLOTSTYLENAME|"
      "350 E|0 DICTIONARY|5 D|330 C|100 AcDbDictionary|281 1|"
      "0 ACDBDICTIONARYWDFLT|5 E|330 C|100 AcDbDictionary|281 1|3 Normal|350 {0}|"
      "100 AcDbDictionaryWithDefault|340 {0}|0 ACDBPLACEHOLDER|5 {0}|330 E|",
      plot_style_handle);
  return dxf_lines("0 ENDSEC|" + dxf_section("OBJECTS", objects) + "0 EOF|");
}

}  // namespace talus
