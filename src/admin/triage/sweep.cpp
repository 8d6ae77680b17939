#include "admin/triage/sweep.hpp"

#include <fmt/core.h>

namespace millrace::admin {

Sweep::Sweep(QueueAccess queue, script::Runner& scripts, SweepOptions options)
    : queue_(std::move(queue)),
      options_(std::move(options)),
      selector_(scripts, options_.selection),
      pace_(queue_.loop, options_.rate),
      started_(queue_.loop.wall_time()) {
  if (!selection().ids.empty()) options_.most_chosen = std::min(options_.most_chosen, selection().ids.size());
}

Task<> Sweep::run(Action action) {
  scan_ = co_await Scan::start(queue_, options_.from);
  tally_.total = scan_->total();
  const Result<void> result = co_await attempt(go_through(action));
  co_await scan_->finish();
  result.value();
}

void Sweep::count_failure(const Found& found, Error error) {
  if (++tally_.failed > 1) return;
  error.message = fmt::format("message {}: {}", found.message.message_id, error.message);
  tally_.first_failure = std::move(error);
}

Task<> Sweep::go_through(const Action& action) {
  while (!stopping_ && page_size() > 0) {
    std::vector<Found> page = co_await scan_->next(page_size());
    tally_.next = scan_->resume_at();
    if (page.empty()) {
      tally_.unreached = scan_->unreached();
      co_return;
    }
    std::vector<Found> chosen = co_await choose_from(std::move(page));
    for (std::span<Found> rest = chosen; !rest.empty() && !stopping_;) {
      const std::size_t count = std::min(rest.size(), pace_.slice());
      tally_.pending = rest.size();
      co_await pace_.admit(count);
      co_await action(rest.first(count));
      tally_.pending -= count;
      rest = rest.subspan(count);
    }
    // A broker in this process answers a peek at once, and must not keep the loop to itself.
    co_await Sleep(queue_.loop, 0s);
  }
}

std::size_t Sweep::page_size() const {
  const std::size_t wanted = options_.most_chosen - chosen_;
  // A second's worth at most, so that no page is stale by the time that it is acted on.
  const std::size_t most = std::min(10 * pace_.slice(), Pace::largest_slice);
  return std::min(
      {most, options_.most_scanned - tally_.scanned, selection().takes_all() || wanted == 0 ? wanted : most});
}

Task<std::vector<Found>> Sweep::choose_from(std::vector<Found> page) {
  std::vector<Result<bool>> verdicts = co_await selector_.choose(page);
  std::vector<Found> chosen;
  for (std::size_t index = 0; index < page.size(); ++index) {
    if (chosen_ == options_.most_chosen) {
      if (queue_.inspector != nullptr) tally_.next = page[index].position;
      break;
    }
    ++tally_.scanned;
    if (verdicts[index].ok() && !verdicts[index].value()) continue;
    if (must_pass_over(page[index])) {
      ++tally_.passed_over;
    } else if (!verdicts[index].ok()) {
      count_failure(page[index], verdicts[index].error());
    } else {
      ++chosen_;
      chosen.push_back(std::move(page[index]));
    }
  }
  co_return chosen;
}

bool Sweep::must_pass_over(const Found& found) const {
  return options_.taking && (found.state == broker::MessageState::in_flight || found.message.system.sent_at > started_);
}

}  // namespace millrace::admin
