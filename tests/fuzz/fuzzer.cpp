// An input's first line names the parser that gets the rest. Each may refuse it with an Error, and with nothing else.
#include <cstdlib>
#include <map>

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "base/virtual_loop.hpp"
#include "broker/broker.hpp"
#include "broker/http/endpoint.hpp"
#include "codec/gunzip.hpp"
#include "codec/payload_pointer.hpp"
#include "codec/s3_event.hpp"
#include "codec/sns.hpp"
#include "codec/stream.hpp"
#include "engine/file/load.hpp"
#include "net/address.hpp"
#include "net/http_parser.hpp"
#include "net/url.hpp"
#include "nodes/all.hpp"
#include "script/syntax.hpp"
#include "script/template.hpp"
#include "sqs/queue_address.hpp"
#include "sqs/wire/client.hpp"

namespace millrace {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

/// Runs each to its end, though one before it refused.
void try_each(std::initializer_list<std::function<void()>> parsers) {
  for (const std::function<void()>& parse : parsers) {
    try {
      parse();
    } catch (const Error& error) {
      require(error.type != ErrorType::internal);
    }
  }
}

/// Records are valid JSON, come out the same from a stream, and can be written in every encoding or are refused.
void fuzz_encoding(codec::Encoding encoding, const std::string& text) {
  const codec::Format format{.encoding = encoding};
  const std::vector<Value> records = codec::decode(Value::string(text), format);
  try {
    std::vector<Value> streamed;
    codec::StreamDecoder stream(format);
    for (std::size_t start = 0; start < text.size(); start += 7) {
      std::ranges::move(stream.feed(text.substr(start, 7)), std::back_inserter(streamed));
    }
    std::ranges::move(stream.finish(), std::back_inserter(streamed));
    require(streamed == records);
    const Value all = Value::string(Value::array(records).json());
    require(codec::decode(all, {.encoding = codec::Encoding::json_array}).size() == records.size());
  } catch (const Error& error) {
    require(error.type == ErrorType::limit);
  }
  try_each({[&] { codec::encode(Value::array(records), {.encoding = codec::Encoding::csv}); },
            [&] { codec::encode(records.empty() ? Value() : records[0], {.encoding = codec::Encoding::xml}); }});
}

void fuzz_envelopes(const std::string& text) {
  try_each({[&] { codec::unwrap_sns(Value::string(text)); }, [&] { codec::created_objects(Value::string(text)); },
            [&] { codec::read_pointer(text, {{"ExtendedPayloadSize", {"Number", "1"}}}); }});
}

void fuzz_gzip(const std::string& bytes) {
  codec::Gunzip gunzip(1U << 20U);
  gunzip.feed(bytes);
  while (!gunzip.next().empty()) {
  }
  gunzip.finish();
}

/// From the bytes on the socket, through either protocol, to the queues; and again with a signature to check.
void fuzz_request(const std::string& bytes) {
  for (const broker::AccessKeys& keys : {broker::AccessKeys{}, broker::AccessKeys{{"key", "secret"}}}) {
    net::HttpRequest request;
    const auto parser = net::HttpParser::for_request(request, {.header_bytes = 8192, .body_bytes = 65536});
    const std::size_t head_end = bytes.find("\r\n\r\n");
    if (head_end == std::string::npos) return;
    parser->feed(bytes.substr(0, head_end + 4));
    if (parser->state() != net::HttpParser::State::done) return;
    // A length that had to match would stop nearly every mutation of the body.
    request.body = bytes.substr(head_end + 4);
    VirtualLoop loop;
    broker::Broker broker(loop, {});
    block_on(loop, broker.create_queue({"q"}));
    block_on(loop, broker.send_message("q", {"body"}));
    broker::Endpoint endpoint(loop, broker, {.access_keys = keys});
    require(!block_on(loop, endpoint.answer(request)).body.contains("InternalFailure") ||
            bytes.contains("InternalFailure"));
  }
}

void fuzz_reply(const std::string& body) {
  using namespace sqs::wire;
  try_each({[&] { read_reply<Messages>(body); }, [&] { require(read_send_outcomes(body, 2).size() == 2); },
            [&] { require(read_entry_outcomes(body, 2).size() == 2); }, [&] { read_error(400, "", body); }});
}

void fuzz_file(const std::string& text) {
  const auto no_variables = [](const std::string& /*name*/) { return std::nullopt; };
  if (text.contains("file")) return;  // It would read one from the disk.
  const engine::Loaded loaded = engine::load(text, {.types = nodes::all(), .environment = no_variables});
  require((loaded.definition == nullptr) == loaded.problems.has_errors());
}

void fuzz_words(const std::string& text) {
  if (const std::optional<Duration> duration = parse_duration(text)) require(*duration >= 0s);
  parse_rfc3339(text);
  sqs::parse_queue_address(text);
  net::parse_form(text);
  try_each({[&] { net::parse_url(text); }, [&] { net::parse_address(text); }});
}

void fuzz_template(const std::string& text) {
  script::check_path(text);
  script::Template::parse(text);
}

void fuzz(std::string_view parser, const std::string& input) {
  static const std::map<std::string_view, void (*)(const std::string&)> takes_bytes{
      {"gzip", fuzz_gzip}, {"request", fuzz_request}, {"reply", fuzz_reply}, {"file", fuzz_file}};
  static const std::map<std::string_view, void (*)(const std::string&)> takes_text{
      {"envelope", fuzz_envelopes}, {"words", fuzz_words}, {"template", fuzz_template}};
  if (takes_bytes.contains(parser)) takes_bytes.at(parser)(input);
  if (takes_text.contains(parser) && is_utf8(input)) takes_text.at(parser)(input);
  const std::span<const std::string_view> encodings = codec::encoding_names();
  const auto encoding = std::ranges::find(encodings, parser);
  if (encoding != encodings.end()) fuzz_encoding(static_cast<codec::Encoding>(encoding - encodings.begin()), input);
}

}  // namespace
}  // namespace millrace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view input(data, size);
  const std::size_t line_end = input.find('\n');
  if (line_end == std::string_view::npos) return -1;
  millrace::try_each({[&] { millrace::fuzz(input.substr(0, line_end), std::string(input.substr(line_end + 1))); }});
  return 0;
}
