#pragma once

#include <string>
#include <string_view>

#include "aws/credentials.hpp"

namespace millrace::aws {

/// Reads the JSON that a credential process, a container's agent and an instance's metadata service give.
/// Throws an `auth` Error, which does not quote it.
Credentials read_credential_document(std::string_view json, std::string source);

}  // namespace millrace::aws
