#include "pipeline/settings.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace millrace::bench {

Settings::Settings(int argc, char** argv) {
  std::map<std::string, std::string> given;
  for (const std::string argument : std::span(argv, argc).subspan(1)) {
    const std::size_t equals = argument.find('=');
    given[argument.substr(0, equals)] = argument.substr(equals + 1);
  }
  const auto number = [&](const char* name, std::size_t fallback = 0) {
    return given.contains(name) ? std::stoul(given[name]) : fallback;
  };
  count = number("count");
  bytes = number("bytes", bytes);
  most_bytes = std::max(number("mostBytes"), bytes);
  if (given.contains("shape")) shape = given["shape"];
  attributes = number("attributes");
  groups = number("groups");
  round_trip = std::chrono::milliseconds(number("roundTripMs"));
  quiet = std::chrono::milliseconds(number("quietMs"));
  gap = std::chrono::milliseconds(number("gapMs"));
  lockstep = given["lockstep"] == "true";
  certificate = given["certificate"];
  key = given["key"];
}

}  // namespace millrace::bench
