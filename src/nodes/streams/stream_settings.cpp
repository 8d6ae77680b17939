#include "nodes/streams/stream_settings.hpp"

namespace millrace::nodes {

void require_filled(const Check& check, std::string_view field, bool is_filled) {
  if (check.has(field) && !is_filled) check.error(field, fmt::format("`{}` is empty; name one", field));
}

void StreamSettings::Tls::describe(Fields& fields) {
  fields.add("enabled", enabled, "The broker's certificate and name are always verified.").form(Field::Form::shorthand);
  fields.add("ca_file", ca_file, "The authorities to trust, as PEM.").defaults_to("the system's");
  fields.add("cert_file", cert_file, "This client's certificate, as PEM.");
  fields.add("key_file", key_file, "Its private key, as PEM with no passphrase.");
}

void StreamSettings::Tls::check(Check& check) const {
  if (cert_file.empty() != key_file.empty())
    check.error("cert_file", "`cert_file` and `key_file` go together; set both");
}

void StreamSettings::SetAside::describe(Fields& fields) {
  fields.add("queue", queue, "A key of `queues`, or a queue's name, URL or ARN.")
      .kind(FieldKind::queue)
      .required()
      .form(Field::Form::shorthand);
  fields
      .add("after", after,
           "How many failed runs it takes. Outages do not count, and what cannot be decoded goes at once.")
      .range(1, 1000);
}

void StreamSettings::SetAside::check(Check& check) const {
  require_filled(check, "queue", !queue.empty());
  if (!queue.empty()) check.loader.use_queue({{"sqs:SendMessage"}, queue}, check);
}

void StreamSettings::describe(Fields& fields) {
  format.describe(fields);
  fields.add("username", username, "Who to sign in as.");
  fields.add("password", password, "Best given as `${NAME}`.").secret();
  fields.add("tls", tls, "`true`, or the files to use.").defaults_to("no TLS");
  fields.add("backoff", backoff, "The pause before a failed message is run again. Those behind it wait.");
  fields
      .add("dead_letter", dead_letter,
           "A queue for a message that cannot be decoded or keeps failing, so that the stream goes on.")
      .defaults_to("it is retried for ever");
}

void StreamSettings::check(Check& check) const {
  format.check(check);
  if (!password.empty() && username.empty()) check.error("password", "`password` needs a `username`; add it");
  check.loader.pipeline.trigger = {.group = TriggerFacts::Group::always};
}

std::optional<TlsFiles> StreamSettings::tls_files(const Definition& file) const {
  if (!tls || !tls->enabled) return std::nullopt;
  const auto located = [&](const std::string& path) {
    return path.empty() || path.starts_with('/') || file.folder.empty() ? path : file.folder + "/" + path;
  };
  return TlsFiles{located(tls->ca_file), located(tls->cert_file), located(tls->key_file)};
}

}  // namespace millrace::nodes
