#pragma once

#include <memory>
#include <optional>
#include <string>

#include "inputs/text/decoder.h"
#include "vectors/ogr_support.h"
#include "vectors/text/text_file.h"

namespace talus {

/// Turns the names and values that GDAL gives for one layer into UTF-8, as a TextDecoder does.
class LayerText {
 public:
  /// Empty takes them to be UTF-8 already.
  explicit LayerText(const std::string& encoding);

  [[nodiscard]] std::string field_name(OGRFieldDefnH field);
  /// `field` may be null.
  [[nodiscard]] std::string value(std::string text, OGRFieldDefnH field);

 private:
  /// `width` is the number of bytes at which the file cuts text off, or zero.
  [[nodiscard]] std::string decode(std::string text, size_t width);

  std::optional<TextDecoder> decoder_;
};

/// Whether GDAL would misread or refuse this XML or JSON file as it is.
[[nodiscard]] bool needs_converted_copy(const TextFile& file);

/// A vector file that is open in GDAL and recorded as an input, with its text in any encoding.
class OgrInput {
 public:
  /// `encoding` is the user's, or empty. Throws an Error that starts with the file's name.
  OgrInput(const TextFile& file, const std::string& encoding);

  [[nodiscard]] GDALDatasetH dataset() const { return dataset_.get(); }
  /// GDAL's short name for the format.
  [[nodiscard]] const std::string& driver() const { return driver_; }
  /// It may hold bytes that did not decode, unless it is the name of a file.
  [[nodiscard]] std::string name_of(OGRLayerH layer) const;
  [[nodiscard]] LayerText text_of(OGRLayerH layer) const;

 private:
  std::string file_name_;
  /// For what GDAL passes on undecoded.
  std::string encoding_;
  std::string driver_;
  /// What GDAL reads, if it cannot take the file as it is.
  std::unique_ptr<MemoryFile> copy_;
  OgrDataset dataset_;
};

}  // namespace talus
