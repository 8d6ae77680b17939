#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/environment.hpp"

namespace millrace::aws {

/// One section of a shared file. A nested key is `sqs.endpoint_url`.
struct Section {
  /// Empty if it is not set.
  std::string get(const std::string& key) const;

  std::string name;
  std::map<std::string, std::string> values;
};

/// `~/.aws/config` and `~/.aws/credentials`, as they were when it was made. One that does not exist is empty.
class SharedFiles {
 public:
  /// Throws a `configuration` Error, which quotes no line, if one cannot be read.
  explicit SharedFiles(const Environment& environment);

  /// With the keys of both files.
  std::optional<Section> profile(const std::string& name) const;
  /// Throws a `configuration` Error if there is none.
  Section required_profile(const std::string& name) const;
  Section services(const std::string& name) const;

 private:
  std::string config_path_;
  std::string credentials_path_;
  /// By `profile NAME` or `services NAME`.
  std::map<std::string, Section> sections_;
};

}  // namespace millrace::aws
