#include "vectors/ogr_input.h"

#include <cpl_conv.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/dataset_recording.h"
#include "inputs/files/recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "vectors/text/feature_typer.h"

namespace talus {
namespace {

/// What a reading of an XML or JSON file found.
struct TextSurvey {
  bool needs_copy = false;
  /// The text round the first bytes that did not decode, if any.
  std::string undecoded;
};

/// With a `copy`, fills it. Without, reads only as far as the first reason for one.
TextSurvey survey_text(const TextFile& file, MemoryFile* copy) {
  TextSurvey survey;
  FeatureTyper typer;
  std::string typed;
  bool is_first = true;
  file.read([&](std::string_view piece) {
    if (const size_t at = piece.find(undecoded_mark);
        at != std::string_view::npos && survey.undecoded.empty()) {
      survey.undecoded = piece.substr(piece.find_last_of("\"<>", at) + 1, 80);
      survey.undecoded += undecoded_mark;
      restore_undecoded(survey.undecoded);
    }
    if (file.is_json()) {
      typed.clear();
      typer.append(piece, typed);
      piece = typed;
    } else if (std::exchange(is_first, false)) {
      // GDAL allows no space at the start, and a declaration would name the wrong encoding.
      piece.remove_prefix(file.head().starts_with("<?xml") ? piece.find('>') + 1 : piece.find('<'));
      if (copy != nullptr) copy->append(R"(<?xml version="1.0"?>)");
    }
    survey.needs_copy = typer.has_changed() || !survey.undecoded.empty();
    if (copy != nullptr) copy->append(piece);
    return copy != nullptr || !survey.needs_copy;
  });
  return survey;
}

std::string unzipped_file_name(const std::string& path) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return (lower_case(name.extension().string()) == ".gz" ? name.stem() : name).string();
}

void copy_gml_schemas(const std::string& path, const MemoryFile& copy) {
  const GdalSession quiet;
  for (const char* extension : {"xsd", "gfs"}) {
    const std::string schema = CPLResetExtension(path.c_str(), extension);
    const std::string beside_copy = CPLResetExtension(copy.path().c_str(), extension);
    record_file(schema);
    std::ignore = CPLCopyFile(beside_copy.c_str(), schema.c_str());
  }
}

/// The encoding that a shapefile declares in its .cpg, or else in its table's language byte. Empty
/// if it declares none that is known.
std::string shapefile_encoding(OGRLayerH layer) {
  const auto item = [layer](const char* key) {
    const char* value = GDALGetMetadataItem(layer, key, "SHAPEFILE");
    return lower_case(without_outer_space(value != nullptr ? value : ""));
  };
  // The starts of names that GDAL leaves as a .cpg has them, and what iconv calls them.
  using Spelling = std::pair<std::string_view, std::string_view>;
  constexpr auto spellings = std::to_array<Spelling>({{"\xef\xbb\xbf", ""},
                                                      {"ansi ", "cp"},
                                                      {"oem ", "cp"},
                                                      {"windows ", "cp"},
                                                      {"125", "cp125"},
                                                      {"2859", "iso-8859-"},
                                                      {"65001", "utf-8"}});
  std::string name = item("ENCODING_FROM_CPG");
  for (const auto& [start, known] : spellings) {
    if (name.starts_with(start)) name.replace(0, start.size(), known);
  }
  // The byte 87 means Windows' Western code page, which GDAL takes for ISO 8859-1.
  if (name.empty()) name = item("LDID_VALUE") == "87" ? "cp1252" : item("ENCODING_FROM_LDID");
  return is_encoding(name) ? name : "";
}

}  // namespace

bool needs_converted_copy(const TextFile& file) {
  return !file.suits_gdal() || survey_text(file, nullptr).needs_copy;
}

LayerText::LayerText(const std::string& encoding) {
  if (!encoding.empty()) decoder_.emplace(encoding);
}

std::string LayerText::field_name(OGRFieldDefnH field) {
  constexpr size_t longest_dbase_name = 10;
  return decode(OGR_Fld_GetNameRef(field), longest_dbase_name);
}

std::string LayerText::value(std::string text, OGRFieldDefnH field) {
  return decode(std::move(text), field != nullptr ? OGR_Fld_GetWidth(field) : 0);
}

std::string LayerText::decode(std::string text, size_t width) {
  if (!decoder_) {
    restore_undecoded(text);
    return text;
  }
  // The spaces keep a value's start from being a byte-order mark, and its end from waiting for
  // more.
  constexpr std::string_view padding = "   ";
  std::string utf8;
  decoder_->append(fmt::format(" {}{}", text, padding), utf8);
  utf8 = utf8.substr(1, utf8.size() - std::min(utf8.size(), 1 + padding.size()));
  // A character that was cut in two is dropped.
  for (size_t cut = 0; text.size() == width && cut <= std::min<size_t>(utf8.size(), 3); ++cut) {
    if (is_text({utf8.data(), utf8.size() - cut})) return utf8.substr(0, utf8.size() - cut);
  }
  return utf8;
}

OgrInput::OgrInput(const TextFile& file, const std::string& encoding)
    : file_name_(std::filesystem::path(file.path()).filename().string()) {
  const GdalSession session;
  OgrSettings settings;
  settings.set_for_reading();
  TextSurvey survey;
  // A virtual file's paths are relative to its own folder.
  const bool is_virtual = file.head().find("<OGRVRTDataSource") != std::string::npos;
  if (is_virtual || (!file.is_xml() && !file.is_json())) {
    encoding_ = encoding;
  } else if (needs_converted_copy(file)) {
    record_file(file.path());
    copy_ = std::make_unique<MemoryFile>(unzipped_file_name(file.path()), file.name());
    survey = survey_text(file, copy_.get());
  }
  const std::string& path = copy_ ? copy_->path() : file.path();
  GDALDriverH driver = GDALIdentifyDriverEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr);
  driver_ = driver != nullptr ? GDALGetDriverShortName(driver) : "";
  std::vector<const char*> options;
  // Reading must leave nothing beside the user's file.
  if (driver_ == "GML") options.push_back("WRITE_GFS=NO");
  if (driver_ == "GML" && copy_) copy_gml_schemas(file.path(), *copy_);
  // GDAL would drop what does not decode, without a word.
  if (driver_ == "ESRI Shapefile") options.push_back("ENCODING=");
  options.push_back(nullptr);
  dataset_.reset(copy_ ? GDALOpenEx(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr,
                                    options.data(), nullptr)
                       : open_recorded(path, GDAL_OF_VECTOR, options.data()));
  if (dataset_) return;
  checked_text(survey.undecoded, file.name());
  std::string cause = session.error();
  if (const size_t at = cause.find(path); at != std::string::npos)
    cause.replace(at, path.size(), file.path());
  fail_unreadable(file.path(), file.name(), "vector data", cause);
}

std::string OgrInput::name_of(OGRLayerH layer) const {
  const std::string name = OGR_L_GetName(layer);
  return file_name_.starts_with(name) ? shown_text(name) : text_of(layer).value(name, nullptr);
}

LayerText OgrInput::text_of(OGRLayerH layer) const {
  if (driver_ == "ESRI Shapefile")
    return LayerText(encoding_.empty() ? shapefile_encoding(layer) : encoding_);
  // These promise UTF-8, but pass on whatever was stored.
  const bool is_raw = driver_ == "GPKG" || driver_ == "SQLite" || driver_ == "FlatGeobuf" ||
                      OGR_L_TestCapability(layer, OLCStringsAsUTF8) == 0;
  return LayerText(is_raw ? encoding_ : "");
}

}  // namespace talus
