#include "engine/file/variables.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/error.hpp"

namespace millrace::engine {
namespace {

std::string value_of_reference(std::string_view reference, const Environment& environment) {
  const std::size_t fallback = reference.find(":-");
  const std::string name(reference.substr(0, fallback));
  const auto fits_a_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || !std::ranges::all_of(name, fits_a_name)) {
    throw Error(ErrorType::configuration,
                "`${` starts a variable, as in ${NAME} or ${NAME:-fallback}; write `$${` for the text itself");
  }
  const std::optional<std::string> value = environment(name);
  if (fallback != std::string_view::npos && value.value_or("").empty()) {
    return std::string(reference.substr(fallback + 2));
  }
  if (!value) {
    throw Error(ErrorType::configuration,
                fmt::format("the environment variable {0} is not set; set it, or write ${{{0}:-fallback}}", name));
  }
  return *value;
}

}  // namespace

std::string expand_variables(std::string_view text, const Environment& environment) {
  std::string expanded;
  for (std::size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    expanded += text.substr(0, start);
    if (start > 0 && text[start - 1] == '$') {
      expanded += '{';
      text.remove_prefix(start + 2);
      continue;
    }
    const std::size_t end = text.find('}', start);
    if (end == std::string_view::npos) throw Error(ErrorType::configuration, "a `${` is not closed; add the `}`");
    expanded += value_of_reference(text.substr(start + 2, end - start - 2), environment);
    text.remove_prefix(end + 1);
  }
  return expanded.append(text);
}

}  // namespace millrace::engine
