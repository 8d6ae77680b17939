#include "codec/stream.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "codec/checks.hpp"
#include "codec/encodings.hpp"
#include "codec/lines.hpp"

namespace millrace::codec {
namespace {

std::size_t length_of_whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // Its LF may be in the next chunk.
  return text.find_last_of("\r\n") + 1;
}

}  // namespace

StreamDecoder::StreamDecoder(Format format) : format_(std::move(format)), lines_(line_decoder(format_)) {}

StreamDecoder::~StreamDecoder() = default;

std::vector<Value> StreamDecoder::feed(std::string_view chunk) {
  held_ += chunk;
  Records records;
  if (lines_ && held_.size() > std::min(next_try_, max_held_bytes)) {
    records = read_lines(length_of_whole_lines(held_), false);
    next_try_ = 2 * held_.size();
  }
  if (held_.size() <= max_held_bytes) return records;
  if (lines_) {
    throw Error(ErrorType::limit,
                fmt::format("the record at line {} is over {} MiB", line_number_, max_held_bytes >> 20),
                "Check the `encoding`, and that no quote is left open on that line.");
  }
  throw Error(
      ErrorType::limit,
      fmt::format("{} is read whole, and this body is over {} MiB", name_of(format_.encoding), max_held_bytes >> 20),
      "Have the sender split it, or write json_lines or csv, which are streamed.");
}

std::vector<Value> StreamDecoder::finish() {
  return lines_ ? read_lines(held_.size(), true) : decode(Value::string(std::move(held_)), format_);
}

std::vector<Value> StreamDecoder::read_lines(std::size_t length, bool last) {
  std::string_view text = std::string_view(held_).substr(0, length);
  if (line_number_ == 1) text = without_byte_order_mark(text);
  require_utf8(text, line_number_);
  Records records;
  const std::size_t used = lines_->read(Value::string(std::string(text)), last, records);
  line_number_ += count_line_breaks(text.substr(0, used));
  held_.erase(0, length - text.size() + used);
  return records;
}

}  // namespace millrace::codec
