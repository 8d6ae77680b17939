#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "aws/connection_settings.hpp"
#include "aws/shared_files.hpp"
#include "net/http.hpp"

namespace millrace::aws {

/// Where one service's calls go, and what they are signed for.
struct Endpoint {
  std::string service;
  std::string region;
  net::Origin origin;
  /// For the Host header.
  std::string host;
  /// What a custom endpoint puts before each path, with no final `/`.
  std::string path;
  bool is_custom = false;

  std::string url() const;
};

/// What a resource's URL or ARN says of where it lives.
struct Place {
  std::string region;
  bool fips = false;
};

/// A connection's settings, with AWS's usual variables and files behind them. Failures are `configuration` Errors.
class Configuration {
 public:
  Configuration(ConnectionSettings settings, Environment environment);

  const ConnectionSettings& settings() const { return settings_; }
  const Environment& environment() const { return environment_; }
  /// Trimmed; empty if it is not set.
  std::string variable(const std::string& name) const;
  /// The variable, or else the profile's key.
  std::string setting(const std::string& variable_name, const std::string& key) const;

  /// The one that was asked for. Empty means `default`, which need not exist.
  std::string profile_name() const;
  /// Empty if none is set.
  std::string region() const;
  /// `service` is `sqs`, `sts` or `s3`.
  Endpoint endpoint(const std::string& service, const Place& place) const;

 private:
  void check_settings() const;
  std::string custom_url(const std::string& service) const;
  Endpoint custom_endpoint(const std::string& service, const std::string& text, const Place& place) const;
  bool is_on(const std::string& variable_name, const std::string& key) const;
  bool wants_fips() const;
  bool wants_dual_stack() const;
  [[noreturn]] void refuse(std::string_view problem, std::string fix) const;

  ConnectionSettings settings_;
  Environment environment_;
  Section profile_;
  Section services_;
};

}  // namespace millrace::aws
