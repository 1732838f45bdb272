#include <cpl_conv.h>
#include <cpl_vsi.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/fail.h"
#include "core/text.h"
#include "sources/crs.h"
#include "sources/gdal_session.h"
#include "sources/vector/csv_table.h"
#include "sources/vector/feature_file.h"
#include "sources/vector/ogr_support.h"
#include "sources/vector/text_encoding.h"

namespace talus {
namespace {

constexpr int64_t max_csv_bytes = 2'000'000'000;

std::optional<std::string> ingest_table_file(const std::string& path) {
  const GdalSession session;
  GByte* data = nullptr;
  vsi_l_offset size = 0;
  if (VSIIngestFile(nullptr, path.c_str(), &data, &size, max_csv_bytes) == 0) return std::nullopt;
  std::string bytes(reinterpret_cast<const char*>(data), size);
  VSIFree(data);
  return bytes;
}

class CsvFile final : public FeatureFile {
 public:
  CsvFile(std::string_view bytes, const std::string& path, std::string name)
      : name_(std::move(name)), table_(bytes, name_) {
    VectorLayer layer{std::filesystem::path(path).stem().string()};
    const auto prj = ingest_table_file(std::filesystem::path(path).replace_extension("prj"));
    layer.crs = prj ? decode_text_file(*prj) : table_.in_degrees() ? wgs84_crs : "";
    const std::vector<FieldType> types = column_types();
    for (size_t i = 0; i < types.size(); ++i) {
      if (i == table_.wkt_column()) continue;
      std::string field = table_.columns()[i];
      if (field.empty() || std::ranges::count(layer.fields, field, &Field::name) > 0) {
        field = fmt::format("{}_{}", field.empty() ? "field" : field, i + 1);
      }
      layer.fields.push_back({field, types[i]});
      columns_.push_back(i);
    }
    layers_.push_back(std::move(layer));
  }

  [[nodiscard]] const std::vector<VectorLayer>& layers() const override { return layers_; }

  void read(std::span<const LayerRequest> /*requests*/,
            const std::function<void(RawFeature&)>& visit) override {
    table_.rewind();
    RawFeature raw;
    for (CsvTable::Row row; table_.next(row);) {
      raw.feature = {row.line, layers_[0].name};
      for (size_t i = 0; i < columns_.size(); ++i) {
        const Field& field = layers_[0].fields[i];
        const std::string& cell = row.cells[columns_[i]];
        if (!cell.empty()) raw.feature.attributes.push_back({field.name, typed(cell, field.type)});
      }
      add_geometry(row, raw.feature);
      raw.done = static_cast<double>(row.line) / static_cast<double>(last_line_);
      visit(raw);
    }
  }

 private:
  [[nodiscard]] FieldType cell_type(const std::string& cell) const {
    // Postcodes, telephone numbers and long ids would lose digits as numbers.
    constexpr double largest_exact = 1e15;
    const bool is_code =
        cell.size() > 1 && (cell[0] == '+' || (cell[0] == '0' && cell[1] >= '0' && cell[1] <= '9'));
    const std::optional<double> number = table_.number(cell);
    if (is_code || !number || std::abs(*number) >= largest_exact) return FieldType::text;
    return *number == std::floor(*number) ? FieldType::integer : FieldType::real;
  }

  [[nodiscard]] std::vector<FieldType> column_types() {
    std::vector<FieldType> types(table_.columns().size(), FieldType::integer);
    for (CsvTable::Row row; table_.next(row);) {
      last_line_ = row.line;
      for (size_t i = 0; i < types.size(); ++i) {
        if (types[i] == FieldType::text || row.cells[i].empty()) continue;
        types[i] = std::max(types[i], cell_type(row.cells[i]));
      }
    }
    return types;
  }

  [[nodiscard]] AttributeValue typed(const std::string& cell, FieldType type) const {
    if (type == FieldType::text) return cell;
    const double number = table_.number(cell).value_or(0);
    if (type == FieldType::integer) return static_cast<int64_t>(number);
    return number;
  }

  [[nodiscard]] double coordinate(const CsvTable::Row& row, size_t column) const {
    const std::optional<double> number = table_.number(row.cells[column]);
    if (!number) {
      fail("{}:{}: expected a number for {}, found {}.", name_, row.line, table_.columns()[column],
           json_quoted(row.cells[column]));
    }
    return *number;
  }

  void add_geometry(CsvTable::Row& row, Feature& feature) const {
    const std::optional<size_t> x = table_.x_column();
    const std::optional<size_t> y = table_.y_column();
    if (x && y) {
      if (row.cells[*x].empty() && row.cells[*y].empty()) return;
      const double east = coordinate(row, *x);
      feature.points.emplace_back(east, coordinate(row, *y));
      return;
    }
    std::string& wkt = row.cells[table_.wkt_column().value_or(0)];
    if (wkt.empty()) return;
    const GdalSession session;
    char* cursor = wkt.data();
    OGRGeometryH geometry = nullptr;
    if (OGR_G_CreateFromWkt(&cursor, nullptr, &geometry) != OGRERR_NONE) {
      fail("{}:{}: expected a geometry in WKT, found {}.", name_, row.line,
           json_quoted(wkt.substr(0, 40)));
    }
    add_ogr_geometry(OgrGeometry(geometry).get(), feature);
  }

  std::string name_;
  CsvTable table_;
  std::vector<VectorLayer> layers_;
  /// The table's column for each field.
  std::vector<size_t> columns_;
  int64_t last_line_ = 1;
};

}  // namespace

std::unique_ptr<FeatureFile> open_csv_file(const std::string& path, const std::string& name) {
  const std::optional<std::string> bytes = ingest_table_file(path);
  if (!bytes) {
    fail("{}: cannot be read, or is larger than {}. Convert a larger table to a GeoPackage.", name,
         size_in_words(max_csv_bytes));
  }
  return std::make_unique<CsvFile>(*bytes, path, name);
}

}  // namespace talus
