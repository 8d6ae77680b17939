#include "net/dialer.hpp"

namespace millrace::net {
namespace {

constexpr Duration answer_lifetime = 30s;
constexpr Duration failure_lifetime = 1s;

}  // namespace

Dialer::Dialer(IoLoop& loop, Address address) : loop_(loop), address_(std::move(address)), lookup_(loop) {
  if (is_ip_address(address_.host)) {
    peers_ = look_up(address_);
    fresh_until_ = Time::max();
  }
}

Task<> Dialer::refresh() {
  const auto found = std::make_shared<std::vector<SocketAddress>>();
  thread_.emplace(loop_);
  Future<> answer = thread_->run([found, address = address_] { *found = look_up(address); });
  const Result<void> outcome = co_await attempt(std::move(answer));
  thread_.reset();
  if (outcome.ok()) {
    peers_ = std::move(*found);
    favourite_ = 0;
  } else {
    failure_ = outcome.error();
  }
  fresh_until_ = loop_.now() + (outcome.ok() ? answer_lifetime : failure_lifetime);
}

Task<> Dialer::first_answer() {
  co_await lookup_.join();
  if (peers_.empty()) throw Error(*failure_);
}

Task<std::unique_ptr<Stream>> Dialer::dial(Time deadline) {
  if (loop_.now() >= fresh_until_ && !is_looking_up()) lookup_.spawn(refresh());
  if (peers_.empty()) {
    co_await with_timeout(loop_, deadline - loop_.now(), first_answer(),
                          [] { return Error(ErrorType::timeout, "its name was not looked up in time"); });
  }

  const std::vector<SocketAddress> peers = peers_;
  const std::size_t first = favourite_;
  for (std::size_t tried = 0;; ++tried) {
    const std::size_t index = (first + tried) % peers.size();
    const bool is_last = tried + 1 == peers.size();
    // An address that never answers must leave time for the others.
    const Time limit = is_last ? deadline : loop_.now() + (deadline - loop_.now()) / 2;
    Result<std::unique_ptr<Stream>> stream = co_await attempt(connect_to(loop_, peers[index], limit));
    if (stream.ok()) favourite_ = index;
    if (stream.ok() || is_last) co_return std::move(stream.value());
  }
}

}  // namespace millrace::net
