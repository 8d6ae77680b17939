#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace millrace {

// Digests are raw bytes; to_hex spells them.
std::string md5(std::string_view bytes);
std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);

/// Takes the same time wherever the two differ.
bool equal_secrets(std::string_view left, std::string_view right);

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace millrace
