#include "base/json_writer.hpp"

#include <boost/json/serialize.hpp>
#include <gtest/gtest.h>

#include "base/random.hpp"

namespace millrace {
namespace {

TEST(JsonWriter, QuotesAnyBytesAsBoostJsonDoes) {
  Random random(11);
  for (int round = 0; round < 600; ++round) {
    // From every byte at random, through a few in plain text, to nothing but the longest escape.
    const double share = std::array{1.0, 0.1, 0.001, 0.0}[round % 4];
    std::string text(random.next() % 2000, round % 8 == 3 ? '\x01' : 'a');
    for (char& byte : text) {
      if (random.fraction() < share) byte = static_cast<char>(random.next());
    }
    ASSERT_EQ(json_quoted(text), boost::json::serialize(boost::json::string_view(text))) << "in round " << round;
  }
  EXPECT_EQ(json_quoted(""), R"("")");
}

}  // namespace
}  // namespace millrace
