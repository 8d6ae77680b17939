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
  /// Hides the secrets that it knows, wherever they stand in `json`.
  std::string hide_in_json(std::string json) const;

  const std::string& key() const { return key_; }

 private:
  struct Secret {
    std::string spelling;
    std::string value;
  };

  const Secret* behind(const SecretPlace& place) const;

  SecretKeys keys_;
  std::string key_;
  std::map<std::string, Secret, std::less<>> by_stand_in_;
};

/// Replaces each `secret` in `text`, unless it is so short that it may be there by chance.
void blot_out(std::string& text, std::string_view secret, std::string_view stand_in);

}  // namespace millrace::admin
