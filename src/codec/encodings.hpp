#pragma once

#include <memory>

#include "codec/codec.hpp"

// What each encoding's file gives to codec.cpp. Decoders get a string that is UTF-8 and has no byte-order mark.
namespace millrace::codec {

using Records = std::vector<Value>;

/// Decodes an encoding whose records are lines or rows, from one piece of text or from many in turn.
class LineDecoder {
 public:
  virtual ~LineDecoder() = default;

  /// `text` ends with a line break unless it is the `last`. Returns how many of its bytes were used: the rest is the
  /// start of a record, which must be offered again with more behind it.
  virtual std::size_t read(const Value& text, bool last, Records& records) = 0;
};

/// Null for an encoding that needs its whole body.
std::unique_ptr<LineDecoder> line_decoder(const Format& format);

std::unique_ptr<LineDecoder> json_lines_decoder(const Format& format);
std::unique_ptr<LineDecoder> csv_decoder(const Format& format);
std::unique_ptr<LineDecoder> string_line_decoder(const Format& format);

Records decode_json_object(const Value& text, const Format& format);
Records decode_json_array(const Value& text, const Format& format);
Records decode_text(const Value& text, const Format& format);
Records decode_xml(const Value& text, const Format& format);
Records decode_auto(const Value& text, const Format& format);

std::string encode_json_object(const Value& value, const Format& format);
std::string encode_json_array(const Value& value, const Format& format);
std::string encode_json_lines(const Value& value, const Format& format);
std::string encode_csv(const Value& value, const Format& format);
std::string encode_string_line(const Value& value, const Format& format);
std::string encode_text(const Value& value, const Format& format);
std::string encode_xml(const Value& value, const Format& format);

/// The elements of an array, or else the value alone.
Records records_of(const Value& value);

}  // namespace millrace::codec
