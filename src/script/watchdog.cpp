#include "script/watchdog.hpp"

#include <fstream>

#include <unistd.h>

#include "script/failures.hpp"
#include "script/limits.hpp"

namespace millrace::script {
namespace {

constexpr Duration look_every = 4ms;

std::size_t resident_bytes() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(getpagesize());
}

}  // namespace

Watchdog::Watchdog(const Context& context, const Progress& progress)
    : context_(context), progress_(progress), resident_threshold_(resident_bytes() + limits::memory_bytes) {
  arm();
}

void Watchdog::watch(std::span<const SharedJob> jobs) {
  jobs_ = jobs;
  verdict_.reset();
  position_ = {Progress::none, Progress::none};
}

void Watchdog::arm() {
  const Context::Check look = [](JSContextRef, void* data) {
    auto* self = static_cast<Watchdog*>(data);
    if (self->must_stop()) return true;
    self->arm();
    return false;
  };
  context_.check_after(to_seconds(look_every), look, this);
}

bool Watchdog::must_stop() {
  const std::pair<int, int> position{progress_.job, progress_.operation};
  const auto [job, operation] = position;
  if (jobs_.empty() || job == Progress::none) return false;
  const int only_job = progress_.only_job;
  if (progress_.interrupted || (only_job != Progress::none && only_job != job)) return true;
  if (operation == Progress::none) return false;

  const Time now = std::chrono::steady_clock::now();
  if (std::exchange(position_, position) != position) since_ = now;
  const Duration timeout = jobs_[job]->plan->timeouts[operation];
  if (is_over_memory_limit()) {
    verdict_ = memory_failure();
  } else if (now - since_ >= timeout) {
    verdict_ = timeout_failure(timeout);
  }
  return verdict_.has_value();
}

/// Measuring the heap is slow, so that waits until the whole process has grown by enough.
bool Watchdog::is_over_memory_limit() {
  const std::size_t resident = resident_bytes();
  resident_threshold_ = std::min(resident_threshold_, resident + limits::memory_bytes);
  if (resident < resident_threshold_) return false;
  resident_threshold_ = resident + limits::memory_bytes / 4;
  return context_.live_bytes() > limits::memory_bytes;
}

}  // namespace millrace::script
