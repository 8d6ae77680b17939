#pragma once

#include "aws/connection_settings.hpp"
#include "base/environment.hpp"
#include "net/http_client.hpp"

namespace millrace::aws {

class Connection;

/// The proxies and the authorities (AWS_CA_BUNDLE, or the profile's `ca_bundle`) for a connection's HTTP client.
net::HttpClientOptions http_options(const ConnectionSettings& settings, const Environment& environment);

}  // namespace millrace::aws
