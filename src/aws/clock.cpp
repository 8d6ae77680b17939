#include "aws/clock.hpp"

#include <ctime>

#include "base/log.hpp"

namespace millrace::aws {
namespace {

/// AWS allows five minutes at the least.
constexpr Seconds harmless_skew = 4min;

}  // namespace

bool Clock::learn_from(const net::HttpResponse& refusal, WallTime signed_at) {
  const std::string date(net::find_header(refusal.headers, "Date").value_or(""));
  std::tm fields{};
  if (strptime(date.c_str(), "%a, %d %b %Y %H:%M:%S", &fields) == nullptr) return false;
  const WallTime theirs(Seconds(timegm(&fields)));
  if (std::chrono::abs(theirs - signed_at) < harmless_skew) return false;
  if (std::chrono::abs(theirs - now()) >= harmless_skew) {
    skew_ = theirs - loop_.wall_time();
    log::warn("this machine's clock is {} min {} the server's, so requests are signed with the server's time",
              std::chrono::round<std::chrono::minutes>(std::chrono::abs(skew_)).count(),
              skew_ > 0s ? "behind" : "ahead of");
  }
  return true;
}

}  // namespace millrace::aws
