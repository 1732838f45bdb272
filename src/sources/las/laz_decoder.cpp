#include "sources/las/laz_decoder.h"

#include <algorithm>
#include <exception>
#include <istream>

#include "core/fail.h"

#if defined(__SANITIZE_ADDRESS__)
#define TALUS_CHECKS_LEAKS
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TALUS_CHECKS_LEAKS
#endif
#endif
#ifdef TALUS_CHECKS_LEAKS
#include <sanitizer/lsan_interface.h>
#endif

namespace talus {

/// Bytes in memory, and then more from a file. Reading past them throws, which stops LASzip at
/// once, where it would try again after the end of a file.
class LazStream final : private std::streambuf, public std::istream {
 public:
  static constexpr uint64_t block_size = 1 << 20;

  LazStream(Bytes head, LasInput& input, uint64_t rest_start, uint64_t rest_size)
      : std::istream(this),
        head_(std::move(head)),
        input_(input),
        rest_start_(rest_start),
        size_(head_.size() + rest_size) {
    exceptions(std::ios::badbit);
  }

  [[nodiscard]] uint64_t position() const { return window_start_ + (gptr() - eback()); }
  [[nodiscard]] bool is_at_end() const { return position() == size_; }
  /// LASzip swallows what the file's reader throws.
  void rethrow_input_failure() const {
    if (input_failure_) std::rethrow_exception(input_failure_);
  }

 private:
  using Traits = std::streambuf::traits_type;

  void show(Bytes& bytes, uint64_t start, uint64_t place) {
    window_start_ = start;
    char* first = reinterpret_cast<char*>(bytes.data());
    setg(first, first + (place - start), first + bytes.size());
  }

  Traits::int_type underflow() override {
    const uint64_t place = position();
    if (place >= size_) throw Error("the data ends early");
    if (place < head_.size()) {
      show(head_, 0, place);
    } else {
      block_.resize(std::min(block_size, size_ - place));
      show(block_, place, place);
      try {
        input_.read(rest_start_ + (place - head_.size()), block_);
      } catch (const Error&) {
        input_failure_ = std::current_exception();
        throw;
      }
    }
    return Traits::to_int_type(*gptr());
  }

  Traits::pos_type seekoff(Traits::off_type step, std::ios::seekdir from,
                           std::ios::openmode mode) override {
    const auto here = static_cast<Traits::off_type>(position());
    if (from == std::ios::cur)
      return step == 0 ? Traits::pos_type(here) : seekpos(here + step, mode);
    return seekpos(from == std::ios::end ? static_cast<Traits::off_type>(size_) + step : step,
                   mode);
  }

  Traits::pos_type seekpos(Traits::pos_type place, std::ios::openmode /*mode*/) override {
    window_start_ = static_cast<Traits::off_type>(place);
    setg(nullptr, nullptr, nullptr);
    return place;
  }

  Bytes head_;
  Bytes block_;
  LasInput& input_;
  uint64_t rest_start_;
  uint64_t size_;
  uint64_t window_start_ = 0;
  std::exception_ptr input_failure_;
};

namespace {

constexpr uint64_t largest_layered_chunk = 1 << 30;
/// Heights, classes and flags. The places and returns always come.
constexpr uint32_t essential_laz_layers = 0x7;

/// The header and the one record of a file for LASzip. If it has chunks, the place of their table
/// follows: `table_after` bytes on, or if that is nothing, the sign that there is no table.
Bytes laz_prelude(const LasLayout& layout, const LazScheme& scheme, uint32_t chunk_points,
                  std::optional<uint64_t> table_after) {
  constexpr size_t data_start = las_14_header_size + las_record_header_size;
  const size_t size = data_start + scheme.record.size();
  Bytes bytes(size + (scheme.has_chunks ? 8 : 0));
  uint8_t* header = bytes.data();
  std::ranges::copy(std::string_view("LASF"), header);
  header[las_at::major_version] = 1;
  header[las_at::minor_version] = 4;
  set_las_field<uint16_t>(header, las_at::header_size, las_14_header_size);
  set_las_field<uint32_t>(header, las_at::points_start, size);
  set_las_field<uint32_t>(header, las_at::record_count, 1);
  header[las_at::point_format] = layout.point_format | las_compressed_bit;
  set_las_field(header, las_at::point_size, layout.point_size);
  set_las_field(header, las_at::point_count, layout.point_count + 1);
  uint8_t* record = header + las_14_header_size;
  std::ranges::copy(laszip_record_owner, record + 2);
  set_las_field(record, 18, laszip_record_id);
  set_las_field<uint16_t>(record, 20, scheme.record.size());
  std::ranges::copy(scheme.record, header + data_start);
  set_las_field(header, data_start + LazScheme::chunk_points_at, chunk_points);
  if (scheme.has_chunks)
    set_las_field<uint64_t>(header, size, table_after ? size + 8 + *table_after : size);
  return bytes;
}

Bytes laz_prelude_for(const LasLayout& layout, const LazScheme& scheme, const LazChunk& chunk) {
  if (!chunk.is_whole_file)
    return laz_prelude(layout, scheme, LazScheme::varying - 1, std::nullopt);
  const bool needs_table = scheme.chunk_points == LazScheme::varying;
  return laz_prelude(layout, scheme, scheme.chunk_points,
                     needs_table ? std::optional(scheme.chunks_end - chunk.start) : std::nullopt);
}

/// No encoder starts with four bytes of ones, and they take LASzip's decoder outside its tables.
bool is_impossible_laz_code(ByteView bytes, uint64_t start) {
  return start + 4 <= bytes.size() && las_field<uint32_t>(bytes.data(), start) == ~uint32_t{0};
}

}  // namespace

LazDecoder::LazDecoder(LasInput& input, const LasLayout& layout, const LazScheme& scheme,
                       const LazChunk& chunk, LasFields fields)
    : layout_(layout),
      scheme_(scheme),
      chunk_(chunk),
      fields_(fields),
      next_(chunk.first),
      laszip_(layout.path, layout.point_format, layout.point_size) {
  const bool has_layers = scheme.layer_count > 0;
  if (has_layers && chunk.size > largest_layered_chunk) fail_chunk("it is larger than 1 GiB");
  Bytes head = laz_prelude_for(layout, scheme, chunk);
  const size_t prelude_size = head.size();
  const uint64_t loaded = has_layers ? chunk.size : std::min(chunk.size, LazStream::block_size);
  head.resize(prelude_size + loaded);
  input.read(chunk.start, std::span(head).subspan(prelude_size));
  check_start(ByteView(head).subspan(prelude_size));
  stream_ = std::make_unique<LazStream>(std::move(head), input, chunk.start + loaded,
                                        chunk.size - loaded);
  const uint32_t layers = fields == LasFields::all ? ~uint32_t{0} : essential_laz_layers;
  int is_compressed = 0;
  if (!laszip_.call(&LaszipCalls::decompress_selective, layers) ||
      !laszip_.call(&LaszipCalls::open_reader_stream, *stream_, &is_compressed)) {
    fail_chunk("LASzip says: " + laszip_.error());
  }
}

LazDecoder::~LazDecoder() = default;

void LazDecoder::check_start(ByteView bytes) const {
  if (scheme_.layer_count == 0) {
    if (is_impossible_laz_code(bytes, layout_.point_size)) fail_chunk("it cannot be decoded");
    return;
  }
  if (bytes.size() < LazLayers::head_size(layout_, scheme_)) fail_chunk("it is too short");
  const LazLayers layers(bytes.data(), layout_, scheme_);
  if (layers.borders.back() > bytes.size()) fail_chunk("its layers are longer than it is");
  if (layers.point_count != chunk_.count) {
    fail_chunk(fmt::format("it counts {} points, where the header leaves it {}", layers.point_count,
                           chunk_.count));
  }
  for (const uint64_t start : layers.borders) {
    if (is_impossible_laz_code(bytes, start)) fail_chunk("it cannot be decoded");
  }
}

bool LazDecoder::reaches(uint64_t point, LasFields fields) const {
  return fields == fields_ && point >= next_ && point < chunk_.first + chunk_.count;
}

void LazDecoder::decode_point() {
#ifdef TALUS_CHECKS_LEAKS
  // LASzip 3.4.3 loses 72 bytes for each chunk with layers.
  const __lsan::ScopedDisabler known_leak;
#endif
  if (!laszip_.call(&LaszipCalls::read_point)) {
    stream_->rethrow_input_failure();
    fail_chunk(fmt::format("decoding fails after {} of its {} points", next_ - chunk_.first,
                           chunk_.count));
  }
  ++next_;
}

uint64_t LazDecoder::read(uint64_t first, std::span<uint8_t> stored) {
  while (next_ < first) decode_point();
  const uint64_t end = chunk_.first + chunk_.count;
  const uint64_t count = std::min<uint64_t>(stored.size() / layout_.point_size, end - first);
  for (uint64_t i = 0; i < count; ++i) {
    decode_point();
    laszip_.get_point(stored.data() + i * layout_.point_size);
  }
  // LAZ has no checksums, but a decoder that has gone astray seldom ends at the right byte.
  if (next_ == end && !chunk_.is_whole_file && scheme_.layer_count == 0 && !stream_->is_at_end())
    fail_chunk(fmt::format("its {} points do not use all of its bytes", chunk_.count));
  return count;
}

void LazDecoder::fail_chunk(std::string_view why) const {
  fail_damaged_las(layout_.path,
                   fmt::format("the compressed chunk at byte {} is wrong: {}", chunk_.start, why));
}

/// The table is compressed too, and the library has no call that gives it. So it is told that each
/// chunk has one point, and where it seeks to for a point is where that chunk starts.
std::vector<uint64_t> read_laz_chunk_sizes(LasInput& input, const LasLayout& layout,
                                           const LazScheme& scheme, uint32_t count) {
  const uint64_t most_table_bytes = 64 + 8 * uint64_t{count};
  Bytes table = input.read(scheme.chunks_end,
                           std::min(layout.points_end - scheme.chunks_end, most_table_bytes));
  set_las_field(table.data(), 4, count);
  Bytes head = laz_prelude(layout, scheme, 1, 0);
  uint64_t start = head.size();
  head.insert(head.end(), table.begin(), table.end());
  LazStream stream(std::move(head), input, 0, 0);
  Laszip laszip(layout.path, layout.point_format, layout.point_size);
  int is_compressed = 0;
  bool is_sound = !is_impossible_laz_code(table, 8) &&
                  laszip.call(&LaszipCalls::open_reader_stream, stream, &is_compressed);
  std::vector<uint64_t> sizes;
  for (uint64_t left = scheme.chunks_end - scheme.chunks_start; is_sound && sizes.size() < count;) {
    is_sound = laszip.call(&LaszipCalls::seek_point, std::ssize(sizes) + 1);
    sizes.push_back(stream.position() - start);
    is_sound = is_sound && sizes.back() >= layout.point_size && sizes.back() <= left;
    start += sizes.back();
    left -= sizes.back();
  }
  if (!is_sound) fail_damaged_las(layout.path, "its chunk table is cut short or wrong");
  return sizes;
}

}  // namespace talus
