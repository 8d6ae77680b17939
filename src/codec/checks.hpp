#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Refusals that several encodings share.
namespace millrace::codec {

/// `line 3, column 14`, for the byte at `offset`. Columns count characters.
std::string place_of(std::string_view text, std::size_t offset, std::size_t first_line = 1);

void require_utf8(std::string_view bytes, std::size_t first_line = 1);
void require_few_records(std::size_t count);
/// CSV repeats every column's name in every record, so a small body could otherwise fill the memory.
void require_modest_growth(std::size_t input_bytes, std::size_t output_bytes);

}  // namespace millrace::codec
