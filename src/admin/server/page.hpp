#pragma once

#include "net/http.hpp"

namespace millrace::admin {

/// The app's page, or one of its files, or a 404.
net::HttpResponse serve_page(std::string_view path);

net::HttpResponse text_response(int status, std::string text);

}  // namespace millrace::admin
