#include "codec/json_syntax.hpp"

#include <cctype>

#include <fmt/core.h>
#include <simdjson.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "codec/checks.hpp"
#include "codec/codec.hpp"

namespace millrace::codec {
namespace {

constexpr std::string_view too_deep = "it is nested more than 1000 deep";
static_assert(max_nesting == 1000);

/// The grammar itself. simdjson and Boost.JSON both refuse some valid JSON (numbers beyond a double, half of a
/// surrogate pair), and simdjson cannot say where a flaw is.
class JsonScanner {
 public:
  explicit JsonScanner(std::string_view text) : text_(text) {}

  std::optional<JsonFlaw> scan() {
    if (value(0) && (at_ == text_.size() || fail("more follows the first value"))) return std::nullopt;
    return JsonFlaw{at_, cause()};
  }

 private:
  /// Names the usual slips, where the grammar would only say what it expected.
  std::string_view cause() const {
    const std::string_view rest = text_.substr(at_);
    if (rest.empty()) return trim(text_).empty() ? "it is empty" : "it ends too early";
    if (rest.starts_with("//") || rest.starts_with("/*")) return "JSON has no comments";
    if (rest.starts_with("NaN") || rest.starts_with("Infinity")) return "JSON has no NaN or Infinity";
    if (rest.starts_with("```")) return "it is inside a Markdown code fence";
    return problem_;
  }

  bool value(int depth) {
    skip_blanks();
    bool valid = false;
    switch (peek()) {
      case '{': valid = container('}', depth + 1); break;
      case '[': valid = container(']', depth + 1); break;
      case '"': valid = string(); break;
      case 't': valid = word("true"); break;
      case 'f': valid = word("false"); break;
      case 'n': valid = word("null"); break;
      default: valid = number();
    }
    if (valid) skip_blanks();
    return valid;
  }

  bool container(unsigned char closer, int depth) {
    if (depth > max_nesting) return fail(too_deep);
    ++at_;
    skip_blanks();
    if (take(closer)) return true;
    do {
      skip_blanks();
      if (peek() == closer) return fail("a comma has nothing after it");
      if ((closer == '}' && !key()) || !value(depth)) return false;
    } while (take(','));
    return take(closer) || fail("expected a comma or a closing bracket");
  }

  bool key() {
    if (peek() != '"') return fail("expected a name in double quotes");
    if (!string()) return false;
    skip_blanks();
    return take(':') || fail("expected a colon");
  }

  bool string() {
    for (++at_; !take('"');) {
      if (peek() < ' ') return fail("a string holds a line break or control character that is not escaped");
      if (text_[at_++] == '\\' && !escape()) return fail("a backslash starts no valid escape");
    }
    return true;
  }

  bool escape() {
    if (!take('u')) return take_any(R"("\/bfnrt)");
    for (const std::size_t end = at_ + 4; at_ < end; ++at_) {
      if (std::isxdigit(peek()) == 0) return false;
    }
    return true;
  }

  bool number() {
    take('-');
    if (take('0')) {
      if (at_digit()) return fail("a number has a leading zero");
    } else if (!digits()) {
      return fail("expected a value");
    }
    if (take('.') && !digits()) return fail("expected a digit");
    if (!take_any("eE")) return true;
    take_any("+-");
    return digits() || fail("expected a digit");
  }

  bool digits() {
    const std::size_t start = at_;
    while (at_digit()) ++at_;
    return at_ > start;
  }

  bool word(std::string_view expected) {
    if (!text_.substr(at_).starts_with(expected)) return fail("expected a value");
    at_ += expected.size();
    return true;
  }

  void skip_blanks() {
    while (peek() == ' ' || peek() == '\n' || peek() == '\r' || peek() == '\t') ++at_;
  }

  unsigned char peek() const { return at_ < text_.size() ? text_[at_] : 0; }
  bool at_digit() const { return peek() >= '0' && peek() <= '9'; }

  bool take(unsigned char expected) {
    if (peek() != expected) return false;
    ++at_;
    return true;
  }

  bool take_any(std::string_view choices) {
    for (const char choice : choices) {
      if (take(choice)) return true;
    }
    return false;
  }

  bool fail(std::string_view problem) {
    problem_ = problem;
    return false;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::string_view problem_;
};

/// Several times faster than the scanner, which has the last word on whatever this refuses.
bool simdjson_accepts(std::string_view text) {
  // The parser keeps a dozen times its capacity for the life of the thread.
  constexpr std::size_t capacity = 1 << 20;
  thread_local simdjson::dom::parser parser(capacity);
  if (parser.capacity() == 0 && parser.allocate(4096, max_nesting / 2) != simdjson::SUCCESS) return false;
  return text.size() <= capacity && parser.parse(text.data(), text.size()).error() == simdjson::SUCCESS;
}

}  // namespace

std::optional<JsonFlaw> find_json_flaw(std::string_view text) {
  return simdjson_accepts(text) ? std::nullopt : JsonScanner(text).scan();
}

Value parse_json(const Value& text, std::string_view part, std::size_t first_line) {
  const std::optional<JsonFlaw> flaw = find_json_flaw(part);
  if (!flaw) return text.json_within(part);
  const std::string place = place_of(part, flaw->offset, first_line);
  if (flaw->problem == too_deep) {
    throw Error(ErrorType::limit, fmt::format("cannot read the JSON at {}: {}", place, too_deep),
                "Have the sender flatten it, or pass it on unread with `encoding: text`.");
  }
  throw Error(ErrorType::decode, fmt::format("invalid JSON at {}: {}", place, flaw->problem),
              "Have the sender write valid JSON, or take the body as it is with `encoding: text`.");
}

}  // namespace millrace::codec
