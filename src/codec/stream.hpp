#pragma once

#include <memory>

#include "codec/codec.hpp"

namespace millrace::codec {

class LineDecoder;

/// Decodes a body that comes in chunks of any size, to the same records as `decode`. Encodings of lines and rows
/// give theirs as they go, and hold only the record in hand; the others give theirs at the end.
class StreamDecoder {
 public:
  /// The most that is held at once: one record, or all of a body that is not made of lines.
  static constexpr std::size_t max_held_bytes = std::size_t{32} << 20;

  explicit StreamDecoder(Format format);
  ~StreamDecoder();

  /// The records that are now complete.
  std::vector<Value> feed(std::string_view chunk);
  /// The rest.
  std::vector<Value> finish();

 private:
  std::vector<Value> read_lines(std::size_t length, bool last);

  Format format_;
  std::unique_ptr<LineDecoder> lines_;
  std::string held_;
  /// An unfinished record is tried again only once it has doubled, which keeps the time linear.
  std::size_t next_try_ = 0;
  std::size_t line_number_ = 1;
};

}  // namespace millrace::codec
