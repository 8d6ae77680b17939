#include "admin/operations.hpp"

#include "admin/watch/summary.hpp"
#include "base/log.hpp"
#include "broker/broker.hpp"
#include "engine/deployment.hpp"

namespace millrace::admin {

Operations::Operations(net::IoLoop& loop, Subject subject, const OperationsOptions& options)
    : subject_(std::move(subject)), failures_(loop, options.data_folder), census_(subject_), summaries_(loop) {
  if (options.server) {
    server_.emplace(loop, *options.server,
                    Backing{subject_, failures_, census_, options.data_folder.value_or(""), options.read_only});
  }
  if (subject_.deployment != nullptr) {
    subject_.deployment->host().on_failure = std::bind_front(&FailureRecord::add, &failures_);
  }
  if (options.summary_interval > 0s) summaries_.spawn(log_summaries(subject_, options.summary_interval));
}

Operations::~Operations() {
  if (subject_.deployment != nullptr) subject_.deployment->host().on_failure = nullptr;
}

void Operations::explain_failures_to(broker::Broker& broker) {
  broker.explain_failures_with([this](std::string_view message_id) -> sqs::StringMap {
    const RecordedFailure* failure = failures_.find(message_id);
    if (failure == nullptr) return {};
    return {{"time", format_rfc3339(failure->time)},
            {"pipeline", failure->pipeline},
            {"step", failure->step},
            {"type", failure->type},
            {"message", failure->message}};
  });
}

void Operations::announce() const {
  if (server_) log::info("console listening on {}", server_->invitation());
}

Task<> Operations::drain() {
  if (server_) co_await server_->drain(1s);
}

}  // namespace millrace::admin
