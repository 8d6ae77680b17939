#pragma once

#include "broker/http/face.hpp"
#include "cli/command_line.hpp"

namespace millrace::cli {

/// Who may call the embedded broker, and how: what `run` and `broker` both take.
struct BrokerAccessOptions {
  void declare(Command& command);
  /// Reads the keys. Throws a `configuration` Error, which quotes none of them, if these options are bad or unsafe.
  broker::HttpFaceOptions face_at(std::string_view address) const;

  std::string access_keys_file;
  bool no_auth = false;
  std::string tls_certificate;
  std::string tls_key;
};

}  // namespace millrace::cli
