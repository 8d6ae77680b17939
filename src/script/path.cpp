#include "script/path.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace millrace::script {
namespace {

class PathReader {
 public:
  explicit PathReader(std::string_view text) : text_(text), rest_(trim(text)) {}

  Path read() {
    Path path{skip("[") ? bracketed() : name()};
    if (!std::holds_alternative<std::string>(path.front())) refuse("it must start with the name of a field");
    while (!rest_.empty()) {
      if (skip(".")) {
        path.push_back(name());
      } else if (skip("[")) {
        path.push_back(bracketed());
      } else {
        refuse("a . or a [ is missing");
      }
    }
    return path;
  }

 private:
  bool skip(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::string_view take_until(std::size_t end) {
    const std::string_view taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  Path::value_type name() {
    const std::string_view taken = trim(take_until(rest_.find_first_of(".[]")));
    if (taken.empty()) refuse("a name is missing");
    return std::string(taken);
  }

  Path::value_type bracketed() {
    for (const std::string_view closing : {"\"]", "']"}) {
      if (!skip(closing.substr(0, 1))) continue;
      std::string quoted(take_until(rest_.find(closing)));
      if (!skip(closing)) refuse("a quoted name is not closed");
      return quoted;
    }
    const std::optional<std::uint32_t> index = parse_number<std::uint32_t>(trim(take_until(rest_.find(']'))));
    if (!index || !skip("]")) refuse("[ ] must hold an index from 0, or a quoted name");
    return *index;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(ErrorType::configuration, fmt::format("`{}` is not a path: {}", text_, why),
                R"(Write it like total, customer.name, items[0].sku or labels["a.b"].)");
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Path parse_path(std::string_view text) {
  return PathReader(text).read();
}

}  // namespace millrace::script
