#pragma once

#include "admin/triage/scan.hpp"
#include "base/value.hpp"
#include "cli/queue/display.hpp"

namespace millrace::cli {

/// Each line of a dump starts with it.
inline constexpr std::string_view dump_line_start = R"({"messageId":)";

/// A line of JSON for each: what `dump` and `--json` write, and `load` reads.
std::string dump_lines(std::span<const admin::Found> messages);
/// True for a line of a dump, or for an object with a `body` and nothing that a dump would not have.
bool is_dump_record(const Value& record);
sqs::OutgoingMessage from_dump_record(const Value& record);

/// Messages as a table for people, or as the lines of a dump.
class Listing {
 public:
  enum class Form { json, table, table_with_short_bodies };

  explicit Listing(Form form);
  std::string show(std::span<const admin::Found> messages, WallTime now);

 private:
  std::vector<std::string> notes_on(const admin::Found& found) const;

  Form form_;
  Table table_;
};

}  // namespace millrace::cli
