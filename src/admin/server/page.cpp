#include "admin/server/page.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "admin/server/assets.hpp"
#include "base/random.hpp"

namespace millrace::admin {
namespace {

std::string media_type_of(std::string_view path) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> types{{
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".woff2", "font/woff2"},
  }};
  for (const auto& [ending, type] : types) {
    if (path.ends_with(ending)) return std::string(type);
  }
  return "application/octet-stream";
}

/// The editor writes its own style sheet, and that alone gets a pass.
void seal_page(net::HttpResponse& page) {
  constexpr std::string_view blank = "STYLE_NONCE";
  const std::string nonce = secret_token();
  if (const std::size_t at = page.body.find(blank); at != std::string::npos) page.body.replace(at, blank.size(), nonce);
  page.headers.emplace_back(
      "Content-Security-Policy",
      fmt::format("default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; font-src 'self'; "
                  "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
                  "frame-ancestors 'none'",
                  nonce));
  page.headers.emplace_back("Cross-Origin-Opener-Policy", "same-origin");
}

}  // namespace

net::HttpResponse text_response(int status, std::string text) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}, {"Cache-Control", "no-store"}}, std::move(text)};
}

net::HttpResponse serve_page(std::string_view path) {
  if (path == "/") path = "/index.html";
  const std::vector<Asset> assets = console_assets();
  if (assets.empty()) return text_response(404, "This program was built with MILLRACE_CONSOLE off.\n");
  const auto asset = std::ranges::find(assets, path, &Asset::path);
  if (asset == assets.end()) return text_response(404, "There is /, /metrics, /healthz, /readyz and /api/.\n");

  // The names under /assets/ change with their content.
  const char* caching = path.starts_with("/assets/") ? "public, max-age=31536000, immutable" : "no-store";
  net::HttpResponse response{
      200, {{"Content-Type", media_type_of(path)}, {"Cache-Control", caching}}, std::string(asset->bytes)};
  if (path.ends_with(".html")) seal_page(response);
  return response;
}

}  // namespace millrace::admin
