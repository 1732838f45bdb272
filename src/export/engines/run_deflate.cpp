#include "export/engines/run_deflate.h"

#include <algorithm>
#include <array>
#include <queue>

namespace talus {
namespace {

constexpr int deflate_symbols = 286;
constexpr int end_of_block = 256;
constexpr int longest_code = 15;
constexpr size_t longest_run = 258;
/// A token is a byte, or this plus the length of a run that repeats the byte before it.
constexpr size_t run_token = 256;
constexpr size_t token_count = run_token + longest_run + 1;

/// Bits in the order that they are written, the lowest first.
struct BitString {
  uint32_t bits = 0;
  uint32_t count = 0;

  [[nodiscard]] BitString then(BitString next) const {
    return {bits | (next.bits << count), count + next.count};
  }
};

class BitSink {
 public:
  /// There must be room for eight bytes more than are written.
  explicit BitSink(uint8_t* start) : next_(start) {}

  void put(BitString string) {
    pending_ |= uint64_t{string.bits} << count_;
    count_ += string.count;
    std::memcpy(next_, &pending_, sizeof pending_);
    next_ += count_ / 8;
    pending_ >>= count_ & ~7U;
    count_ %= 8;
  }
  void pad_to_byte() { put({0, (8 - count_) % 8}); }
  [[nodiscard]] const uint8_t* end() const { return next_; }

 private:
  uint8_t* next_;
  uint64_t pending_ = 0;
  uint32_t count_ = 0;
};

/// Huffman codes are written from their highest bit.
BitString huffman_bits(uint32_t code, uint32_t length) {
  BitString string{0, length};
  for (uint32_t i = 0; i < length; ++i) string.bits |= ((code >> i) & 1) << (length - 1 - i);
  return string;
}

/// A token's symbol, and what follows its code: a run has extra bits of length, and then the one
/// bit that says "a distance of one".
std::pair<size_t, BitString> symbol_of(size_t token) {
  if (token <= run_token + 2) return {std::min<size_t>(token, end_of_block), {}};
  if (token == run_token + longest_run) return {deflate_symbols - 1, {0, 1}};
  const auto over = static_cast<uint32_t>(token - run_token - 3);
  const auto extra = static_cast<uint32_t>(std::max<int>(std::bit_width(over), 3) - 3);
  return {257 + 4 * extra + (over >> extra), {over & ((1U << extra) - 1), extra + 1}};
}

template <class T>
T load_unaligned(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Writes the tokens, of which there are at most as many as bytes, and returns their end.
uint16_t* tokenise(ByteView part, uint16_t* token) {
  const uint8_t* at = part.data();
  const uint8_t* const end = at + part.size();
  if (at < end) *token++ = *at++;
  while (end - at >= 8) {
    if (load_unaligned<uint32_t>(at) != load_unaligned<uint32_t>(at - 1)) {
      *token++ = *at++;
      continue;
    }
    const size_t most = std::min<size_t>(longest_run, end - at);
    size_t length = 4;
    while (length + 8 <= most &&
           load_unaligned<uint64_t>(at + length) == load_unaligned<uint64_t>(at + length - 1)) {
      length += 8;
    }
    while (length < most && at[length] == *at) ++length;
    *token++ = run_token + length;
    at += length;
  }
  return std::copy(at, end, token);
}

using SymbolTable = std::array<uint32_t, deflate_symbols>;

/// At least two symbols must occur. Where a code would be too long, the counts are flattened.
SymbolTable code_lengths(SymbolTable counts) {
  using Node = std::pair<uint64_t, size_t>;
  for (;;) {
    std::priority_queue<Node, std::vector<Node>, std::greater<>> lightest;
    for (size_t symbol = 0; symbol < counts.size(); ++symbol) {
      if (counts[symbol] > 0) lightest.emplace(counts[symbol], symbol);
    }
    std::vector<size_t> parents(counts.size());
    while (lightest.size() > 1) {
      uint64_t weight = 0;
      for (int i = 0; i < 2; ++i, lightest.pop()) {
        weight += lightest.top().first;
        parents[lightest.top().second] = parents.size();
      }
      lightest.emplace(weight, parents.size());
      parents.push_back(0);
    }
    SymbolTable lengths{};
    for (size_t symbol = 0; symbol < counts.size(); ++symbol) {
      for (size_t node = parents[symbol]; node != 0; node = parents[node]) ++lengths[symbol];
    }
    if (std::ranges::max(lengths) <= longest_code) return lengths;
    for (uint32_t& count : counts) count = (count + 3) / 4;
  }
}

std::array<BitString, deflate_symbols> canonical_codes(const SymbolTable& lengths) {
  std::array<BitString, deflate_symbols> codes{};
  uint32_t next = 0;
  for (uint32_t length = 1; length <= longest_code; ++length, next *= 2) {
    for (size_t symbol = 0; symbol < codes.size(); ++symbol) {
      if (lengths[symbol] == length) codes[symbol] = huffman_bits(next++, length);
    }
  }
  return codes;
}

void put_block_header(BitSink& sink, const SymbolTable& lengths) {
  sink.put({0b100, 3});  // not the last block; with its own codes
  sink.put({deflate_symbols - 257, 5});
  sink.put({1, 5});   // two distances, which makes their code complete
  sink.put({15, 4});  // all 19 codes for lengths: none for repeats, and four bits for the rest
  for (uint32_t i = 0; i < 19; ++i) sink.put({i < 3 ? 0U : 4U, 3});
  for (const uint32_t length : lengths) sink.put(huffman_bits(length, 4));
  for (int distance = 0; distance < 2; ++distance) sink.put(huffman_bits(1, 4));
}

void put_block(BitSink& sink, std::span<const uint16_t> tokens) {
  std::array<uint32_t, token_count> token_counts{};
  for (const uint16_t token : tokens) ++token_counts[token];
  SymbolTable counts{};
  counts[end_of_block] = 1;
  for (size_t token = 0; token < token_count; ++token) {
    counts[symbol_of(token).first] += token_counts[token];
  }
  const SymbolTable lengths = code_lengths(counts);
  const auto codes = canonical_codes(lengths);
  std::array<BitString, token_count> strings{};
  for (size_t token = 0; token < token_count; ++token) {
    const auto [symbol, rest] = symbol_of(token);
    strings[token] = codes[symbol].then(rest);
  }

  put_block_header(sink, lengths);
  // A copy stays in registers, as the bytes written cannot alias it.
  BitSink local = sink;
  for (const uint16_t token : tokens) local.put(strings[token]);
  local.put(codes[end_of_block]);
  sink = local;
}

}  // namespace

Bytes deflate_runs(ByteView part, bool is_last) {
  thread_local std::vector<uint16_t> tokens;
  tokens.resize(std::max(tokens.size(), part.size()));
  const size_t count = tokenise(part, tokens.data()) - tokens.data();
  constexpr size_t room_for_headers = 256;
  Bytes packed(3 * count + room_for_headers);
  BitSink sink(packed.data());
  if (count > 0) put_block(sink, std::span(tokens).first(count));
  // An empty stored block ends the part on a whole byte.
  sink.put({is_last ? 1U : 0U, 3});
  sink.pad_to_byte();
  sink.put({0xffff0000, 32});
  packed.resize(sink.end() - packed.data());
  return packed;
}

}  // namespace talus
