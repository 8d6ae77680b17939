#pragma once

#include <string>

#include "aws/configuration.hpp"

namespace millrace::aws {

/// Puts the bucket in the host name, or in the path where that cannot work: on a custom endpoint, and for names
/// that AWS's certificate does not cover. Throws an `invalid_request` Error for what is not a bucket's name.
Endpoint bucket_endpoint(Endpoint service, const std::string& bucket);

}  // namespace millrace::aws
