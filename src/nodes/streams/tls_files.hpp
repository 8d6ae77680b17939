#pragma once

#include <string>

namespace millrace::nodes {

/// Paths of PEM files. Each may be empty.
struct TlsFiles {
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
};

}  // namespace millrace::nodes
