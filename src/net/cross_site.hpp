#pragma once

#include "net/http.hpp"

namespace millrace::net {

/// True if a web page that this server did not serve made `request`: the guard of a server on loopback, which any
/// page that the user opens can reach. That includes a page whose own name was pointed at this machine (DNS
/// rebinding). What is not a browser passes, whatever its Host, and so does an address that the user typed.
bool is_from_another_site(const HttpRequest& request);

}  // namespace millrace::net
