#include "base/md5_batch.hpp"

#include <gtest/gtest.h>

#include "base/digest.hpp"
#include "base/random.hpp"

namespace millrace {
namespace {

TEST(Md5Batch, AgreesWithOpenSslAtEveryLengthAndBatchSize) {
  Random random(1);
  std::string noise(4096, '\0');
  for (char& byte : noise) byte = static_cast<char>(random.next());
  for (std::size_t length = 0; length < 200; ++length) {
    for (const std::size_t count : {0, 1, 3, 10, 16, 17}) {
      std::vector<std::string_view> texts;
      while (texts.size() < count) {
        texts.push_back(
            std::string_view(noise).substr(random.next() % 2048, texts.empty() ? length : random.next() % 300));
      }
      const std::vector<Md5> digests = md5_of_each(texts);
      ASSERT_EQ(digests.size(), count);
      for (std::size_t index = 0; index < count; ++index) {
        ASSERT_EQ(to_hex(bytes_of(digests[index])), to_hex(md5(texts[index]))) << length << " " << count;
      }
    }
  }
}

}  // namespace
}  // namespace millrace
