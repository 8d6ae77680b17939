#pragma once

#include <map>

#include "admin/editing/secret_places.hpp"

namespace millrace::admin {

/// Takes the secrets out of texts that go to a browser, and puts them back into those that come from one.
class SecretKeeper {
 public:
  /// A secret's stand-in comes from `key`, so that it gives no way to test a guess.
  SecretKeeper(const engine::NodeTypes& types, std::string key) : keys_(types), key_(std::move(key)) {}

  /// Each literal secret becomes `hidden-secret-ID`. No other byte changes.
  std::string hide(std::string_view text);
  /// Only where a secret belongs. Throws an `invalid_request` Error for a stand-in that `hide` did not make.
  std::string restore(std::string_view text) const;
  /// Any variable may hold a secret, so from now on its value is hidden as `${NAME}`.
  void note_variable(const std::string& name, const std::string& value);
  /// Hides the secrets and the variables that it knows, wherever they stand in `output`, which may be JSON.
  std::string blot_out(std::string output) const;

  const std::string& key() const { return key_; }

 private:
  struct Secret {
    std::string spelling;
    std::string value;
  };

  /// One secret may hold another, and must go before that does.
  struct LongestFirst {
    bool operator()(const std::string& one, const std::string& other) const {
      return one.size() != other.size() ? one.size() > other.size() : one < other;
    }
  };

  void note(const std::string& value, const std::string& stand_in);
  const Secret* behind(const SecretPlace& place) const;

  SecretKeys keys_;
  std::string key_;
  std::map<std::string, Secret, std::less<>> by_stand_in_;
  /// Each way in which a secret may be quoted, and what is shown in its place.
  std::map<std::string, std::string, LongestFirst> blots_;
};

}  // namespace millrace::admin
