#include "nodes/shared/format_settings.hpp"

namespace millrace::nodes {

FieldBuilder choose_encoding(FieldBuilder field) {
  const std::span<const std::string_view> names = codec::encoding_names();
  return field.one_of({names.begin(), names.end()});
}

void FormatSettings::describe(Fields& fields) {
  choose_encoding(fields.add("encoding", encoding, "How a body is turned into records."));
  describe_options(fields);
}

void FormatSettings::describe_options(Fields& fields) {
  fields.add("delimiter", delimiter, "For `csv`: what stands between cells.").defaults_to("as the header shows");
  fields.add("skip_rows", skip_rows, "For `csv`: rows above the header, such as a title.").range(0, 1'000'000);
  fields.add("columns", columns, "For `csv` with no header: the names of its columns.");
  fields.add("arrays", arrays, "For `xml`: elements that are arrays even where there is only one.");
}

void FormatSettings::check(Check& check) const {
  const Yaml* chosen = check.yaml.find("encoding");
  if (chosen != nullptr && chosen->text.contains("{{")) return;
  using enum codec::Encoding;
  for (const auto& [option, owner] :
       {std::pair{"delimiter", csv}, {"skip_rows", csv}, {"columns", csv}, {"arrays", xml}}) {
    if (!check.has(option) || encoding == owner) continue;
    check.error(option,
                fmt::format("`{}` is for `encoding: {}`; set that, or remove it", option, codec::name_of(owner)));
    return;
  }
  check.loader.report_at(check.yaml.at, [this] { codec::validate(*this); });
}

Value decode_as_one(const Value& text, const codec::Format& format) {
  std::vector<Value> records = codec::decode(text, format);
  return codec::is_single_record(format.encoding) ? std::move(records.front()) : Value::array(records);
}

}  // namespace millrace::nodes
