#include "engine/file/queue_definition.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "aws/regions.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "engine/file/loader.hpp"
#include "net/url.hpp"
#include "sqs/queue_address.hpp"

namespace millrace::engine {
namespace {

void check_referenced(QueueDefinition& queue, const Check& check) {
  const std::string_view field = check.has("url") ? "url" : "arn";
  for (const Yaml& setting : check.yaml.children) {
    if (setting.key == field || setting.key == "connection") continue;
    check.loader.problems.error(setting.key_at,
                                fmt::format("a queue with `{0}` exists already and is never altered; remove `{1}`, or "
                                            "remove `{0}` to have Millrace manage the queue",
                                            field, setting.key));
  }
  const std::optional<sqs::QueueAddress> address = sqs::parse_queue_address(queue.address());
  if (address && address->form == (field == "url" ? sqs::QueueAddress::Form::url : sqs::QueueAddress::Form::arn)) {
    queue.name = address->name;
    queue.fifo = address->is_fifo();
  } else if (!queue.is_managed()) {
    check.error(field, field == "url" ? "`url` must look like https://sqs.REGION.amazonaws.com/ACCOUNT/NAME"
                                      : "`arn` must look like arn:aws:sqs:REGION:ACCOUNT:NAME");
  }
}

void check_managed(QueueDefinition& queue, const Check& check) {
  if (queue.name.empty()) queue.name = queue.key;
  if (queue.name.ends_with(".fifo")) {
    if (check.has("fifo") && !queue.fifo)
      check.error("fifo", "only a FIFO queue's name ends in `.fifo`; rename it, or set `fifo: true`");
    queue.fifo = true;
  } else if (queue.fifo) {
    queue.name += ".fifo";
  }
  const std::optional<sqs::QueueAddress> address = sqs::parse_queue_address(queue.name);
  if (!address || address->form != sqs::QueueAddress::Form::name) {
    check.error("name",
                "a queue's name has up to 80 letters, digits, hyphens and underscores; rename it, or set `name`");
  }
  for (const auto& [field, is_set] :
       {std::pair{"content_dedup", queue.content_dedup}, {"high_throughput", queue.high_throughput}}) {
    if (is_set && !queue.fifo)
      check.error(field, fmt::format("`{}` is for FIFO queues; remove it, or set `fifo: true`", field));
  }
}

void warn_of_timing(const QueueDefinition& queue, const Check& check) {
  if (queue.delay >= queue.retention) {
    check.warn("delay", "messages would expire before their `delay` has passed; raise `retention`");
  }
  if (!queue.dead_letter && queue.visibility_timeout >= queue.retention) {
    check.warn("visibility_timeout", "a message that fails would expire before it came again; raise `retention`");
  }
  if (queue.visibility_timeout == 0s) {
    check.warn("visibility_timeout",
               "with 0, a message is not hidden while it is worked on, so it can run several times at once; use 30s");
  }
}

void check_tags(const QueueDefinition& queue, const Check& check) {
  for (const auto& [name, value] : queue.tags) {
    if (to_lower(name).starts_with("aws:") || name.starts_with("millrace:")) {
      check.error("tags", "tags that start with `aws:` or `millrace:` are reserved; rename it");
    }
  }
}

bool dead_letters_circle(const QueueDefinition& start, const Definition& file) {
  const QueueDefinition* queue = &start;
  for (std::size_t hops = 0; hops < file.queues.size() && queue != nullptr && queue->dead_letter; ++hops) {
    queue = file.find_queue(queue->dead_letter->queue);
    if (queue == &start) return true;
  }
  return false;
}

void warn_of_lost_dead_letters(const QueueDefinition& queue, const QueueDefinition& target, const Check& check) {
  if (target.is_managed() && target.retention < queue.retention) {
    check.warn("dead_letter",
               fmt::format("`{}` keeps messages for less time than this queue, so a dead letter may expire "
                           "on arrival; set its `retention` to {} or more",
                           target.key, format_duration(queue.retention)));
  }
  const int deliveries = queue.dead_letter->after;
  if (deliveries == 1) {
    check.warn("dead_letter",
               "with `after: 1`, a message that is handed back at a restart is dead-lettered untried; allow 3 or more");
  }
  if (const Seconds needed = queue.delay + queue.visibility_timeout * deliveries; needed >= queue.retention) {
    check.warn("dead_letter",
               fmt::format("a failing message takes {} to become a dead letter, but expires after {}; raise "
                           "`retention`, or lower `after` or `visibility_timeout`",
                           format_duration(needed), format_duration(queue.retention)));
  }
}

void check_dead_letter(const QueueDefinition& queue, const Check& check) {
  const Definition& file = check.loader.file;
  const std::string& key = queue.dead_letter->queue;
  const QueueDefinition* target = file.find_queue(key);
  if (target == nullptr) {
    std::vector<std::string_view> others = file.queue_keys();
    std::erase(others, queue.key);
    const std::optional<std::string_view> nearest = nearest_name(key, others);
    check.error("dead_letter", fmt::format("`queues` has no `{}`; {}", key,
                                           nearest ? fmt::format("did you mean `{}`?", *nearest) : "add it there"));
  } else if (dead_letters_circle(queue, file)) {
    check.error("dead_letter", "dead letters would come back to this queue; give them a queue of their own");
  } else if (target->fifo != queue.fifo) {
    check.error("dead_letter", fmt::format("a queue and its dead-letter queue are of one type; set `fifo: {}` on `{}`",
                                           queue.fifo, key));
  } else if (file.place(*target).connection != file.place(queue).connection) {
    check.error("dead_letter",
                fmt::format("a queue and its dead-letter queue share a connection; give `{}` this one's", key));
  } else {
    warn_of_lost_dead_letters(queue, *target, check);
  }
}

}  // namespace

void ConnectionDefinition::describe(Fields& fields) {
  fields.add("region", region, "Such as `eu-west-1`. A queue's URL or ARN gives its own.")
      .defaults_to("AWS_REGION, or the profile's");
  fields.add("profile", profile, "A profile in AWS's shared files.").defaults_to("AWS_PROFILE");
  fields.add("access_key_id", access_key_id, "With `secret_access_key`.").secret().defaults_to("AWS's usual chain");
  fields.add("secret_access_key", secret_access_key, "Best given as `${NAME}`.").secret();
  fields.add("session_token", session_token, "For temporary keys.").secret();
  fields.add("role_arn", role_arn, "A role to assume with the other credentials.");
  fields.add("external_id", external_id, "What the role's trust policy asks for.").secret();
  fields.add("endpoint", endpoint, "Another SQS endpoint, such as `http://localhost:9324`.")
      .defaults_to("AWS_ENDPOINT_URL, or the region's");
  fields.add("fips", fips, "Uses the region's FIPS endpoint.");
  fields.add("timeout", timeout, "Of one call. A long poll's wait is added to it.").range(10ms, 10min);
}

void ConnectionDefinition::check(Check& check) {
  const auto needs = [&](std::string_view field, std::string_view other) {
    if (check.has(field) && !check.has(other)) check.error(field, fmt::format("`{}` needs `{}`; add it", field, other));
  };
  needs("access_key_id", "secret_access_key");
  needs("secret_access_key", "access_key_id");
  needs("session_token", "access_key_id");
  needs("external_id", "role_arn");
  if (!role_arn.empty() && (!role_arn.starts_with("arn:") || !role_arn.contains(":role/"))) {
    check.error("role_arn", "`role_arn` must look like arn:aws:iam::ACCOUNT:role/NAME");
  }
  region = to_lower(trim(region));
  if (region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    check.error("region", "`region` must be a region's code, such as eu-west-1");
  } else if (!region.empty() && endpoint.empty() && !aws::is_region(region)) {
    check.warn("region", "AWS has no region of this form; use a code such as eu-west-1");
  }
  if (endpoint.empty()) return;
  check.loader.report_at(check.position_of("endpoint"), [&] { net::parse_url(endpoint); });
  if (fips) check.error("fips", "`fips` chooses an endpoint, and so does `endpoint`; keep one of the two");
}

void DeadLetter::describe(Fields& fields) {
  fields.add("queue", queue, "The key of the queue that takes them.")
      .kind(FieldKind::queue)
      .required()
      .form(Field::Form::shorthand);
  fields.add("after", after, "How many deliveries a message gets first.").range(1, sqs::max_receive_count);
}

void QueueDefinition::describe(Fields& fields) {
  fields.add("connection", connection, "Where it lives.")
      .kind(FieldKind::connection)
      .defaults_to("`default`, or else the embedded broker");
  fields.add("url", url, "The URL of a queue that exists already. Millrace never alters it.");
  fields.add("arn", arn, "The same, by ARN.");
  fields.add("name", name, "Its name in SQS. `.fifo` is added for a FIFO queue.").defaults_to("its key");
  fields.add("fifo", fifo, "Keeps the order within each message group, and drops duplicates.");
  fields.add("visibility_timeout", visibility_timeout, "How long a received message stays hidden.")
      .range(0s, sqs::max_visibility_timeout);
  fields.add("retention", retention, "How long a message is kept.").range(sqs::min_retention, sqs::max_retention);
  fields.add("delay", delay, "How long a new message stays hidden.").range(0s, sqs::max_delay);
  fields.add("dead_letter", dead_letter, "Where messages go that keep failing.");
  fields.add("content_dedup", content_dedup, "FIFO: equal bodies within five minutes count as duplicates.");
  fields.add("high_throughput", high_throughput, "FIFO: quotas and deduplication apply to each group by itself.");
  fields.add("kms_key", kms_key, "The id, ARN or alias of the KMS key that encrypts it.");
  fields.add("tags", tags, "Tags by name.");
}

void QueueDefinition::check(Check& check) {
  check_connection_name(connection, check);
  if (check.has("url") || check.has("arn")) {
    check_referenced(*this, check);
  } else {
    check_managed(*this, check);
    check_tags(*this, check);
    warn_of_timing(*this, check);
  }
}

sqs::StringMap QueueDefinition::attributes(std::string_view dead_letter_arn) const {
  sqs::StringMap wanted{
      {"VisibilityTimeout", std::to_string(visibility_timeout.count())},
      {"MessageRetentionPeriod", std::to_string(retention.count())},
      {"DelaySeconds", std::to_string(delay.count())},
      {"KmsMasterKeyId", kms_key},
      {"RedrivePolicy", ""},
  };
  if (dead_letter) {
    wanted["RedrivePolicy"] = JsonWriter()
                                  .begin_object()
                                  .member("deadLetterTargetArn", dead_letter_arn)
                                  .member("maxReceiveCount", dead_letter->after)
                                  .end_object()
                                  .take();
  }
  if (fifo) {
    wanted["ContentBasedDeduplication"] = content_dedup ? "true" : "false";
    wanted["DeduplicationScope"] = high_throughput ? "messageGroup" : "queue";
    wanted["FifoThroughputLimit"] = high_throughput ? "perMessageGroupId" : "perQueue";
  }
  return wanted;
}

void check_connection_name(const std::string& name, const Check& check) {
  const Definition& file = check.loader.file;
  if (name.empty() || name == Definition::default_connection || file.find_connection(name) != nullptr) return;
  std::vector<std::string_view> names;
  names.reserve(file.connections.size());
  for (const ConnectionDefinition& connection : file.connections) names.push_back(connection.name);
  check.error("connection", fmt::format("`connections` has no `{}`{}", name,
                                        names.empty() ? "; add it there" : suggestion(name, names)));
}

void check_queues_together(const Yaml& yaml, Loader& loader) {
  std::map<std::pair<const ConnectionDefinition*, std::string_view>, std::string_view> keys_by_place;
  for (const QueueDefinition& queue : loader.file.queues) {
    const Check check{*yaml.find(queue.key), loader};
    if (queue.dead_letter && !queue.dead_letter->queue.empty()) check_dead_letter(queue, check);
    if (!queue.is_managed()) continue;
    const auto [first, is_new] =
        keys_by_place.emplace(std::pair{loader.file.place(queue).connection, std::string_view(queue.name)}, queue.key);
    if (!is_new)
      check.error("name",
                  fmt::format("`{}` is named {} too; give each queue its own `name`", first->second, queue.name));
  }
}

}  // namespace millrace::engine
