#pragma once

#include <string>

#include "base/random.hpp"

namespace millrace::bench {

/// Every body starts with this, and then with its number in so many digits.
inline constexpr std::string_view body_head = R"({"id":"order-)";
inline constexpr std::size_t number_digits = 8;

/// The rest of a body.
struct OrderText {
  std::string tail;
  double total;
};

OrderText make_order(std::string_view shape, std::size_t bytes, Random& random);

}  // namespace millrace::bench
