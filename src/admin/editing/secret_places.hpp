#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::engine {
struct Field;
struct NodeTypes;
}  // namespace millrace::engine

namespace millrace::admin {

/// The keys whose values are secrets.
class SecretKeys {
 public:
  /// Those that a spec calls secret, and the names that credentials usually have in headers and variables.
  explicit SecretKeys(const engine::NodeTypes& types);

  bool contains(std::string_view key) const;
  /// Such as the `env` of `exec`, where any value may be one, whatever its key.
  bool is_map_of_secrets(const std::string& owner, const std::string& key) const;

 private:
  void collect(std::string_view owner, const std::vector<engine::Field>& fields);

  std::set<std::string, std::less<>> from_specs_;
  std::set<std::pair<std::string, std::string>> maps_;
};

/// Where a secret stands in a file's text.
struct SecretPlace {
  std::size_t start = 0;
  /// As it is spelled there, with any quotes.
  std::string_view spelling;
  std::string value;
};

/// Each literal value of a secret key, and each password in a URL, in order. A text need not be valid YAML, and a line
/// that is commented out counts too.
std::vector<SecretPlace> find_secrets(std::string_view text, const SecretKeys& keys);

}  // namespace millrace::admin
