#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "codec/checks.hpp"
#include "codec/encodings.hpp"
#include "codec/lines.hpp"

namespace millrace::codec {
namespace {

class StringLineDecoder : public LineDecoder {
 public:
  std::size_t read(const Value& text, bool /*last*/, Records& records) override {
    for (Lines lines(text.bytes()); !lines.done();) {
      const std::string_view line = lines.next();
      if (trim(line).empty()) continue;
      records.push_back(text.string_within(line));
      require_few_records(records.size());
    }
    return text.bytes().size();
  }
};

}  // namespace

std::unique_ptr<LineDecoder> string_line_decoder(const Format& /*format*/) {
  return std::make_unique<StringLineDecoder>();
}

std::string encode_string_line(const Value& value, const Format& /*format*/) {
  std::string out;
  std::size_t number = 0;
  for (const Value& record : records_of(value)) {
    ++number;
    if (count_line_breaks(record.bytes()) > 0) {
      throw Error(ErrorType::invalid_message,
                  fmt::format("record {} holds a line break, so it would be read back as several", number),
                  "Set `encoding: json_lines`, which escapes line breaks.");
    }
    out.append(record.bytes()) += '\n';
  }
  return out;
}

}  // namespace millrace::codec
