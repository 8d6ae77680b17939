#pragma once

#include <string>
#include <string_view>

namespace millrace {

/// Appends `text` as it is written between the quotes of a JSON string. Every body that is sent passes through this,
/// mostly JSON that is full of quotes, on which Boost.JSON takes three times as long.
void append_json_escaped(std::string& out, std::string_view text);

}  // namespace millrace
