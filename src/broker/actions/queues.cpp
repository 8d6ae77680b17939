#include <algorithm>

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "broker/parts.hpp"
#include "sqs/errors.hpp"
#include "sqs/validation.hpp"

namespace millrace::broker {
namespace {

constexpr Seconds strict_wait = 60s;
constexpr int largest_queue_page = 1000;
constexpr std::size_t most_tags = 1000;

std::size_t bytes_in(const sqs::StringMap& map) {
  std::size_t bytes = 0;
  for (const auto& [key, value] : map) bytes += key.size() + value.size() + 8;
  return bytes;
}

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

sqs::StringMap merge_tags(sqs::StringMap tags, const sqs::StringMap& added) {
  const auto refuse = [](const char* text) { return sqs::make_error("InvalidParameterValue", text); };
  for (const auto& [key, value] : added) {
    if (key.empty() || characters_in(key) > 128)
      throw refuse("Tag keys must be between 1 and 128 characters in length.");
    if (characters_in(value) > 256) throw refuse("Tag values must be between 0 and 256 characters in length.");
    if (equal_ignoring_case(key.substr(0, 4), "aws:")) throw refuse("Tag keys must not start with the prefix aws:.");
    tags[key] = value;
  }
  if (tags.size() > most_tags) throw refuse("Too many tags added for queue. A queue can have at most 1000.");
  return tags;
}

/// Checks what a new redrive policy says of another queue.
void check_redrive_target(const Registry& queues, std::string_view source_name, const sqs::StringMap& changes) {
  const std::string_view policy = value_of(changes, "RedrivePolicy");
  if (policy.empty()) return;
  const auto refuse = [&](std::string_view reason) { return sqs::invalid_parameter(policy, "RedrivePolicy", reason); };
  const HostedQueue* target = queues.with_arn(parse_redrive_policy(policy).target_arn);
  if (target == nullptr) throw refuse("Dead letter target does not exist.");
  if (target->settings().fifo != sqs::is_fifo_queue(source_name)) {
    throw refuse("Dead-letter queue must be same type of queue as the source.");
  }
  if (!allows_redrive_from(value_of(target->definition.attributes, "RedriveAllowPolicy"), source_name)) {
    throw refuse("The RedriveAllowPolicy of the dead letter target does not allow this queue as a source.");
  }
}

void require_same_attributes(const HostedQueue& queue, const sqs::StringMap& wanted) {
  const sqs::StringMap merged = merge_attributes(queue.definition.attributes, wanted);
  for (const auto& [name, value] : wanted) {
    if (value_of(queue.definition.attributes, name) == value_of(merged, name)) continue;
    throw sqs::make_error(
        "QueueNameExists",
        fmt::format("A queue already exists with the same name and a different value for attribute {}", name));
  }
}

sqs::StringMap read_only_attributes(const Registry& queues, HostedQueue& queue) {
  const auto epoch_seconds = [](WallTime time) {
    return std::to_string(std::chrono::floor<Seconds>(time).time_since_epoch().count());
  };
  queue.catch_up();
  const Depth& depth = queue.messages.depth();
  return {{"QueueArn", queues.arn_of(queue)},
          {"CreatedTimestamp", epoch_seconds(queue.definition.created_at)},
          {"LastModifiedTimestamp", epoch_seconds(queue.definition.modified_at)},
          {"ApproximateNumberOfMessages", std::to_string(depth.visible)},
          {"ApproximateNumberOfMessagesNotVisible", std::to_string(depth.in_flight)},
          {"ApproximateNumberOfMessagesDelayed", std::to_string(depth.delayed)}};
}

/// A token is the last name given, so paging is not upset by queues that come and go.
sqs::QueuePage page_of_queues(const Registry& queues, const sqs::ListQueuesRequest& request,
                              const std::function<bool(const HostedQueue&)>& wanted) {
  const int limit = request.max_results.value_or(largest_queue_page);
  if (limit < 1 || limit > largest_queue_page) {
    throw sqs::invalid_parameter(std::to_string(limit), "MaxResults",
                                 "MaxResults must be an integer between 1 and 1000.");
  }
  std::optional<std::string> last = from_base64(request.next_token.value_or(""));
  if (!last) throw sqs::make_error("InvalidParameterValue", "Invalid NextToken value.");

  sqs::QueuePage page;
  auto next = *last < request.prefix ? queues.all().lower_bound(request.prefix) : queues.all().upper_bound(*last);
  for (; next != queues.all().end() && next->first.starts_with(request.prefix); ++next) {
    if (!wanted(*next->second)) continue;
    if (std::ssize(page.queue_urls) == limit) {
      if (request.max_results) page.next_token = to_base64(*last);
      break;
    }
    page.queue_urls.push_back(queues.url_of(*next->second));
    last = next->first;
  }
  return page;
}

}  // namespace

Task<std::string> Broker::create_queue(sqs::CreateQueueRequest request) {
  Registry& queues = parts_->queues;
  if (request.name.empty()) throw sqs::missing_parameter("QueueName");
  const bool fifo = equal_ignoring_case(value_of(request.attributes, "FifoQueue"), "true");
  if (const std::optional<Error> error = sqs::check_queue_name(request.name, fifo)) throw Error(*error);
  const sqs::StringMap attributes = normalise_attributes(request.attributes, fifo);

  HostedQueue* queue = queues.named(request.name);
  if (queue != nullptr) {
    require_same_attributes(*queue, attributes);
  } else {
    const auto deleted = parts_->deleted_at.find(request.name);
    if (deleted != parts_->deleted_at.end() && queues.loop().now() < deleted->second + strict_wait) {
      throw sqs::make_error(
          "QueueDeletedRecently",
          "You must wait 60 seconds after deleting a queue before you can create another with the same name.");
    }
    check_redrive_target(queues, request.name, attributes);
    const WallTime now = queues.loop().wall_time();
    Definition definition{.id = queues.loop().random().next(),
                          .name = request.name,
                          .created_at = now,
                          .modified_at = now,
                          .attributes = merge_attributes(default_attributes(fifo), attributes),
                          .tags = merge_tags({}, request.tags)};
    queues.journal().claim_room(bytes_in(definition.attributes) + bytes_in(definition.tags) + 256);
    queue = &queues.host(std::move(definition));
    queue->save();
  }
  std::string url = queues.url_of(*queue);
  co_await queues.synced();
  co_return url;
}

Task<std::string> Broker::get_queue_url(std::string name) {
  if (name.empty()) throw sqs::missing_parameter("QueueName");
  const HostedQueue* queue = parts_->queues.named(name);
  if (queue == nullptr) throw no_such_queue();
  co_return parts_->queues.url_of(*queue);
}

Task<sqs::QueuePage> Broker::list_queues(sqs::ListQueuesRequest request) {
  co_return page_of_queues(parts_->queues, request, [](const HostedQueue&) { return true; });
}

Task<sqs::QueuePage> Broker::list_dead_letter_source_queues(ListDeadLetterSourcesRequest request) {
  const HostedQueue& target = parts_->queues.at(request.queue_url);
  co_return page_of_queues(parts_->queues, {.max_results = request.max_results, .next_token = request.next_token},
                           [&target](const HostedQueue& source) { return dead_letters_into(source, target); });
}

Task<> Broker::delete_queue(std::string queue_url) {
  Registry& queues = parts_->queues;
  HostedQueue& queue = queues.at(queue_url);
  if (queues.options.strict) {
    const Time now = queues.loop().now();
    std::erase_if(parts_->deleted_at, [now](const auto& deleted) { return deleted.second + strict_wait <= now; });
    parts_->deleted_at[queue.definition.name] = now;
  }
  queues.remove(queue);
  co_await queues.synced();
}

Task<> Broker::purge_queue(std::string queue_url) {
  Registry& queues = parts_->queues;
  HostedQueue& queue = queues.at(queue_url);
  const Time now = queues.loop().now();
  if (queues.options.strict && queue.purged_at && now < *queue.purged_at + strict_wait) {
    throw sqs::make_error(
        "PurgeQueueInProgress",
        fmt::format("Only one PurgeQueue operation on {} is allowed every 60 seconds.", queue.definition.name));
  }
  queue.purged_at = now;
  queue.purge();
  co_await queues.synced();
}

Task<sqs::StringMap> Broker::get_queue_attributes(std::string queue_url, std::vector<std::string> names) {
  HostedQueue& queue = parts_->queues.at(queue_url);
  sqs::StringMap all = read_only_attributes(parts_->queues, queue);
  all.insert(queue.definition.attributes.begin(), queue.definition.attributes.end());
  sqs::StringMap chosen;
  for (const std::string& name : names) {
    if (name == "All") {
      chosen = all;
    } else if (const auto found = all.find(name); found != all.end()) {
      chosen.insert(*found);
    } else {
      require_settable(name, queue.settings().fifo);
    }
  }
  queue.settle();
  co_return chosen;
}

Task<> Broker::set_queue_attributes(std::string queue_url, sqs::StringMap attributes) {
  Registry& queues = parts_->queues;
  HostedQueue& queue = queues.at(queue_url);
  if (attributes.empty()) throw sqs::missing_parameter("Attribute.Name");
  const sqs::StringMap changes = normalise_attributes(attributes, queue.settings().fifo);
  check_redrive_target(queues, queue.definition.name, changes);
  sqs::StringMap merged = merge_attributes(queue.definition.attributes, changes);
  // A full disk still lets a number be changed, such as the retention.
  if (const std::size_t before = bytes_in(queue.definition.attributes); bytes_in(merged) > before + 64) {
    queues.journal().claim_room(bytes_in(merged) - before);
  }
  queue.set_attributes(std::move(merged));
  co_await queues.synced();
}

Task<sqs::StringMap> Broker::list_queue_tags(std::string queue_url) {
  co_return parts_->queues.at(queue_url).definition.tags;
}

Task<> Broker::tag_queue(std::string queue_url, sqs::StringMap tags) {
  HostedQueue& queue = parts_->queues.at(queue_url);
  if (tags.empty()) throw sqs::missing_parameter("Tags");
  sqs::StringMap merged = merge_tags(queue.definition.tags, tags);
  parts_->queues.journal().claim_room(bytes_in(merged));
  queue.definition.tags = std::move(merged);
  queue.save();
  co_await parts_->queues.synced();
}

Task<> Broker::untag_queue(std::string queue_url, std::vector<std::string> keys) {
  HostedQueue& queue = parts_->queues.at(queue_url);
  if (keys.empty()) throw sqs::missing_parameter("TagKeys");
  for (const std::string& key : keys) queue.definition.tags.erase(key);
  queue.save();
  co_await parts_->queues.synced();
}

Task<> Broker::add_permission(AddPermissionRequest request) {
  const HostedQueue& queue = parts_->queues.at(request.queue_url);
  const std::string_view policy = value_of(queue.definition.attributes, "Policy");
  co_await set_queue_attributes(request.queue_url,
                                {{"Policy", with_permission(policy, parts_->queues.arn_of(queue), request)}});
}

Task<> Broker::remove_permission(std::string queue_url, std::string label) {
  const std::string_view policy = value_of(parts_->queues.at(queue_url).definition.attributes, "Policy");
  co_await set_queue_attributes(queue_url, {{"Policy", without_permission(policy, label)}});
}

}  // namespace millrace::broker
