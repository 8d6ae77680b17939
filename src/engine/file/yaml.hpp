#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/file/problems.hpp"

namespace millrace::engine {

/// A node of a YAML document, with aliases and merge keys resolved.
struct Yaml {
  enum class Kind { null, scalar, list, map };
  enum class Style { plain, quoted, block };

  static constexpr std::size_t max_depth = 100;
  /// These two count what aliases repeat.
  static constexpr std::size_t max_nodes = 500'000;
  static constexpr std::size_t max_text_bytes = std::size_t{64} << 20U;

  bool is(Kind other) const { return kind == other; }
  /// The child of a map with that key, or null.
  const Yaml* find(std::string_view name) const;
  /// Equal for two nodes that mean the same, whatever their comments and layout.
  std::string fingerprint() const;

  Kind kind = Kind::null;
  Position at;
  std::string text;
  Style style = Style::plain;
  std::vector<Yaml> children;
  /// If its parent is a map.
  std::string key;
  Position key_at;
};

/// Nothing if `text` is not YAML. Lesser faults, such as a repeated key, are reported and passed over.
std::optional<Yaml> parse_yaml(std::string_view text, Problems& problems);

}  // namespace millrace::engine
