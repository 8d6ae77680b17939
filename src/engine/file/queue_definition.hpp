#pragma once

#include "aws/connection_settings.hpp"
#include "engine/spec/fields.hpp"
#include "sqs/limits.hpp"
#include "sqs/requests.hpp"

namespace millrace::engine {

struct Definition;

struct ConnectionDefinition : aws::ConnectionSettings {
  void describe(Fields& fields);
  void check(Check& check);

  std::string fingerprint;
};

struct DeadLetter {
  void describe(Fields& fields);

  std::string queue;
  int after = 5;
};

struct QueueDefinition {
  void describe(Fields& fields);
  void check(Check& check);

  /// Millrace creates it and keeps its settings. If not, it exists already and is never altered.
  bool is_managed() const { return url.empty() && arn.empty(); }
  /// Its URL or ARN, or else its name.
  const std::string& address() const { return is_managed() ? name : (url.empty() ? arn : url); }
  /// The attributes that the file asks for, as SQS spells them. An empty value is one that must not be set.
  sqs::StringMap attributes(std::string_view dead_letter_arn) const;

  std::string key;
  std::string fingerprint;

  std::string connection;
  std::string url;
  std::string arn;
  /// Once it is read, the name that SQS knows, `.fifo` included.
  std::string name;
  bool fifo = false;
  Seconds visibility_timeout = sqs::default_visibility_timeout;
  Seconds retention = sqs::default_retention;
  Seconds delay = 0s;
  std::optional<DeadLetter> dead_letter;
  bool content_dedup = false;
  bool high_throughput = false;
  std::string kms_key;
  Entries<std::string> tags;
};

/// Reports a `connection` field that names none of the file's.
void check_connection_name(const std::string& name, const Check& check);
/// What can be told only once all queues are read. `yaml` is the file's `queues`.
void check_queues_together(const Yaml& yaml, Loader& loader);

}  // namespace millrace::engine
