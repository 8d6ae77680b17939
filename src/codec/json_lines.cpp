#include "base/json_line.hpp"
#include "base/text.hpp"
#include "codec/checks.hpp"
#include "codec/encodings.hpp"
#include "codec/json_syntax.hpp"
#include "codec/lines.hpp"

namespace millrace::codec {
namespace {

class JsonLinesDecoder : public LineDecoder {
 public:
  std::size_t read(const Value& text, bool /*last*/, Records& records) override {
    for (Lines lines(text.bytes()); !lines.done(); ++line_number_) {
      // Files joined end to end keep their byte-order marks.
      const std::string_view line = without_byte_order_mark(lines.next());
      if (trim(line).empty()) continue;
      records.push_back(parse_json(text, line, line_number_));
      require_few_records(records.size());
    }
    return text.bytes().size();
  }

 private:
  std::size_t line_number_ = 1;
};

}  // namespace

std::unique_ptr<LineDecoder> json_lines_decoder(const Format& /*format*/) {
  return std::make_unique<JsonLinesDecoder>();
}

std::string encode_json_lines(const Value& value, const Format& /*format*/) {
  std::string out;
  for (const Value& record : records_of(value)) out.append(json_line(record)) += '\n';
  return out;
}

}  // namespace millrace::codec
