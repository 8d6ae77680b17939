#pragma once

#include "nodes/shared/queue_trigger.hpp"
#include "nodes/streams/tls_files.hpp"

namespace millrace::nodes {

/// What every trigger that reads an ordered stream takes.
struct StreamSettings {
  struct Tls : TlsFiles {
    void describe(Fields& fields);
    void check(Check& check) const;

    bool enabled = true;
  };

  struct Retries : PollSettings::Pauses {
    Retries() { max = 30s; }
  };

  struct SetAside : DeadLetter {
    void describe(Fields& fields);
    void check(Check& check) const;
  };

  void describe(Fields& fields);
  void check(Check& check) const;
  /// With paths that start from the file's folder.
  std::optional<TlsFiles> tls_files(const Definition& file) const;

  FormatSettings format;
  std::string username;
  std::string password;
  std::optional<Tls> tls;
  Retries backoff;
  std::optional<SetAside> dead_letter;
};

/// Reports a field that is there but empty.
void require_filled(const Check& check, std::string_view field, bool is_filled);

}  // namespace millrace::nodes
