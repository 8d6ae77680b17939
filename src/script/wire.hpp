#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "script/job.hpp"
#include "script/members.hpp"

namespace millrace::script {

/// The text in which a batch of jobs goes to js/batch.js, and the text in which their outcomes come back.
class Wire {
 public:
  /// What js/shared.js holds once it has had the batch so far. A large value that comes again is not sent again.
  struct Shared {
    Value meta;
    Value vars;
  };

  explicit Wire(Shared known) : shared_(std::move(known)) {}

  /// Throws, and adds nothing, if the job's scope is not well-formed text. The job must outlive this object.
  void add(const Job& job);

  std::size_t size() const { return entries_.size(); }
  const std::string& input() const { return input_; }
  /// Once JavaScript has taken at least so many of the jobs. Empty if that leaves it in doubt.
  Shared shared_after(std::size_t taken) const { return taken >= jobs_until_shared_ ? shared_ : Shared(); }
  /// Of the first jobs, in order.
  std::vector<Outcome> read_outcomes(std::string_view output) const;

 private:
  struct Entry {
    const Job* job = nullptr;
    /// If JavaScript was given only some members of the body: where they are.
    std::optional<std::vector<MemberText>> found;
  };

  void append_scope(Entry& entry);
  void append_value(const Value& value);
  void append_unless_known(const Value& value, const Value& known);
  static Outcome read_record(const Entry& entry, std::string_view record);
  static void apply_changes(const Entry& entry, std::span<const MemberText> changes, Outcome& outcome);

  Shared shared_;
  std::size_t jobs_until_shared_ = 0;
  std::vector<Entry> entries_;
  std::string input_;
};

}  // namespace millrace::script
