#include "net/io_loop.hpp"

#include <algorithm>
#include <csignal>
#include <mutex>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <sys/resource.h>

namespace millrace::net {
namespace {

void raise_open_file_limit() {
  constexpr rlim_t plenty = rlim_t{1} << 20U;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, plenty));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

struct IoLoop::State {
  /// Setting the alarm is a system call, and deadlines mostly move later, so it is left to ring early.
  void wake_by(Time deadline) {
    if (alarm_at <= deadline) return;
    alarm_at = deadline;
    alarm.expires_at(deadline);
    alarm.async_wait([this](const boost::system::error_code& cancelled) {
      if (!cancelled) alarm_at = Time::max();
    });
  }

  void run_posted() {
    std::vector<std::function<void()>> actions;
    {
      const std::scoped_lock lock(mutex);
      actions.swap(posted);
    }
    for (const std::function<void()>& action : actions) action();
  }

  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keep_waiting{context.get_executor()};
  boost::asio::steady_timer alarm{context};
  Time alarm_at = Time::max();
  std::mutex mutex;
  std::vector<std::function<void()>> posted;
};

IoLoop::IoLoop() : Loop(Random()), state_(std::make_unique<State>()) {
  raise_open_file_limit();
  std::signal(SIGPIPE, SIG_IGN);
}

IoLoop::~IoLoop() = default;

Time IoLoop::now() const {
  return std::chrono::steady_clock::now();
}

WallTime IoLoop::wall_time() const {
  return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
}

void IoLoop::post(std::function<void()> action) {
  const std::scoped_lock lock(state_->mutex);
  if (state_->posted.empty()) boost::asio::post(state_->context, [] {});
  state_->posted.push_back(std::move(action));
}

boost::asio::io_context& IoLoop::context() {
  return state_->context;
}

void IoLoop::wait_until(std::optional<Time> deadline) {
  if (!deadline || *deadline > now()) {
    if (deadline) state_->wake_by(*deadline);
    state_->context.run_one();
  }
  state_->context.poll();
  state_->run_posted();
}

struct SignalHandler::State : std::enable_shared_from_this<State> {
  State(IoLoop& loop, std::function<void(int)> on_signal) : signals(loop.context()), action(std::move(on_signal)) {}

  void listen() {
    signals.async_wait([weak = weak_from_this()](const boost::system::error_code& cancelled, int signal) {
      const std::shared_ptr<State> self = weak.lock();
      if (cancelled || !self) return;
      self->listen();
      self->action(signal);
    });
  }

  boost::asio::signal_set signals;
  std::function<void(int)> action;
};

SignalHandler::SignalHandler(IoLoop& loop, const std::vector<int>& signals, std::function<void(int)> action)
    : state_(std::make_shared<State>(loop, std::move(action))) {
  for (const int signal : signals) state_->signals.add(signal);
  state_->listen();
}

SignalHandler::~SignalHandler() = default;

}  // namespace millrace::net
