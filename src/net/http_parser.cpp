#include "net/http_parser.hpp"

#include <algorithm>
#include <limits>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

namespace millrace::net {

namespace beast = boost::beast;

template <class Message>
class BeastParser final : public HttpParser, beast::http::basic_parser<std::is_same_v<Message, HttpRequest>> {
 public:
  BeastParser(Message& message, Limits limits, bool head_only) : message_(message), limits_(limits) {
    // Beast counts only what one call sees, so both limits are kept here.
    this->header_limit(std::numeric_limits<std::uint32_t>::max());
    this->body_limit(std::numeric_limits<std::uint64_t>::max());
    this->skip(head_only);
    message_.headers.reserve(12);
  }

  void feed(std::string_view bytes) override {
    if (bytes.empty()) {
      finish();
    } else if (unparsed_.empty()) {
      unparsed_ = bytes.substr(parse(bytes));
    } else {
      unparsed_.erase(0, parse(unparsed_.append(bytes)));
    }
    if (state_ == State::head && head_bytes_ + unparsed_.size() > limits_.header_bytes) state_ = State::head_too_large;
    // A chunk's own header, or the trailers.
    if (state_ == State::body && unparsed_.size() > limits_.header_bytes) state_ = State::head_too_large;
  }

  bool allows_reuse() const override { return this->keep_alive(); }

 private:
  using Text = beast::string_view;
  using Code = beast::error_code;

  /// Gives the number of bytes that it used.
  std::size_t parse(std::string_view bytes) {
    std::size_t used = 0;
    Code problem;
    while (used < bytes.size() && needs_more() && !problem) {
      const bool in_head = state_ == State::head;
      used += this->put(boost::asio::const_buffer(bytes.data() + used, bytes.size() - used), problem);
      if (in_head) head_bytes_ += used;
      if (head_bytes_ > limits_.header_bytes) state_ = State::head_too_large;
    }
    if (problem && problem != beast::http::error::need_more) state_ = State::malformed;
    return used;
  }

  void finish() {
    Code problem;
    if (state_ == State::body) this->put_eof(problem);
    if (needs_more()) state_ = State::malformed;
  }

  std::size_t append_body(Text bytes) {
    if (bytes.size() > limits_.body_bytes - message_.body.size()) {
      state_ = State::body_too_large;
    } else {
      message_.body.append(bytes);
    }
    return bytes.size();
  }

  void on_request_impl(beast::http::verb, Text method, Text target, int, Code&) override {
    if constexpr (std::is_same_v<Message, HttpRequest>) {
      message_.method = method;
      message_.target = target;
    }
  }

  void on_response_impl(int status, Text, int, Code&) override {
    if constexpr (std::is_same_v<Message, HttpResponse>) message_.status = status;
  }

  void on_field_impl(beast::http::field, Text name, Text value, Code&) override {
    // Trailers are dropped: they must not pass for headers.
    if (state_ == State::head) message_.headers.emplace_back(name, value);
  }

  void on_header_impl(Code&) override {
    const bool too_large = !this->is_done() && this->content_length().value_or(0) > limits_.body_bytes;
    state_ = too_large ? State::body_too_large : State::body;
  }

  void on_body_init_impl(const boost::optional<std::uint64_t>& length, Code&) override {
    // A stated length is only a claim. The spare room lets simdjson read the body where it lies.
    constexpr std::uint64_t most_on_trust = std::uint64_t{2} << 20U;
    constexpr std::uint64_t spare = 64;
    if (length) message_.body.reserve(std::min(*length, most_on_trust) + spare);
  }

  std::size_t on_body_impl(Text bytes, Code&) override { return append_body(bytes); }
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code&) override { return append_body(bytes); }

  void on_finish_impl(Code&) override {
    if (needs_more()) state_ = State::done;
  }

  Message& message_;
  Limits limits_;
  std::size_t head_bytes_ = 0;
};

std::unique_ptr<HttpParser> HttpParser::for_request(HttpRequest& request, Limits limits) {
  return std::make_unique<BeastParser<HttpRequest>>(request, limits, false);
}

std::unique_ptr<HttpParser> HttpParser::for_response(HttpResponse& response, Limits limits, bool head_only) {
  return std::make_unique<BeastParser<HttpResponse>>(response, limits, head_only);
}

std::string_view reason_phrase(int status) {
  const beast::http::status known = beast::http::int_to_status(static_cast<unsigned>(status));
  return known == beast::http::status::unknown ? "Status" : std::string_view(beast::http::obsolete_reason(known));
}

}  // namespace millrace::net
