#include "admin/provisioning/predecessors.hpp"

#include <fmt/core.h>

#include "admin/provisioning/differences.hpp"
#include "base/task_group.hpp"
#include "engine/provisioning.hpp"

namespace millrace::admin {
namespace {

/// AWS allows an account only 30 tag calls a second.
constexpr int tag_calls_at_once = 2;

/// Nothing if the queue is gone, or is not ours to see.
template <class T>
Task<std::optional<T>> if_visible(Task<T> call) {
  Result<T> result = co_await attempt(std::move(call));
  const bool hidden = !result.ok() && (result.error().type == ErrorType::access_denied ||
                                       result.error().type == ErrorType::queue_not_found);
  if (hidden) co_return std::nullopt;
  co_return std::move(result.value());
}

}  // namespace

Predecessors::Predecessors(Loop& loop, sqs::Api& api, const std::vector<engine::Placement>& in_file)
    : loop_(loop), api_(api) {
  for (const engine::Placement& placement : in_file) in_file_.insert(placement.name);
}

Task<std::optional<std::string>> Predecessors::of(const engine::QueueDefinition& queue) {
  const std::optional<std::string> twin = engine::name_of_other_type(queue);
  if (twin && !in_file_.contains(*twin)) {
    if (co_await if_visible(api_.get_queue_url(*twin))) co_return twin;
  }
  if (!std::exchange(has_read_keys_, true)) co_await read_keys();
  const auto found = names_by_key_.find(queue.key);
  co_return found == names_by_key_.end() ? std::nullopt : std::optional(found->second);
}

Task<> Predecessors::read_keys() {
  std::optional<sqs::QueuePage> page = co_await if_visible(api_.list_queues({.max_results = most_listed_queues}));
  if (!page) {
    blind_spot_ = "sqs:ListQueues is denied";
    co_return;
  }
  if (page->next_token) blind_spot_ = fmt::format("only the first {} queues were looked at", most_listed_queues);
  std::vector<Task<>> readers;
  readers.reserve(tag_calls_at_once);
  for (int reader = 0; reader < tag_calls_at_once; ++reader) readers.push_back(read_keys_of(page->queue_urls));
  co_await when_all(loop_, std::move(readers));
}

Task<> Predecessors::read_keys_of(std::vector<std::string>& urls) {
  while (!urls.empty()) {
    const std::string url = std::move(urls.back());
    urls.pop_back();
    const std::string name = url.substr(url.rfind('/') + 1);
    if (in_file_.contains(name)) continue;
    const std::optional<sqs::StringMap> tags = co_await if_visible(api_.list_queue_tags(url));
    if (!tags) {
      blind_spot_ = "the tags of some queues could not be read";
    } else if (const auto key = tags->find(key_tag); key != tags->end()) {
      names_by_key_[key->second] = name;
    }
  }
}

}  // namespace millrace::admin
