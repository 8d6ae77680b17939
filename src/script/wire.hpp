#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "script/job.hpp"
#include "script/members.hpp"

namespace millrace::script {

/// The text in which a batch of jobs goes to js/batch.js, and the text in which their outcomes come back.
class Wire {
 public:
  /// The large values that js/shared.js keeps. One that comes again is not sent again.
  struct Shared {
    struct Slot {
      Value value;
      /// The job of this batch that brings it, if one does.
      std::optional<std::size_t> brought_by;
    };

    std::array<Slot, 16> slots;
    std::size_t next = 0;
  };

  explicit Wire(Shared known) : shared_(std::move(known)) {}

  /// Throws, and adds nothing, if the job's scope is not well-formed text. The job must outlive this object.
  void add(const Job& job);

  std::size_t size() const { return entries_.size(); }
  const std::string& input() const { return input_; }
  /// What JavaScript is sure to keep once it has taken at least so many of the jobs.
  Shared shared_after(std::size_t taken) const;
  /// Of the first jobs, in order.
  std::vector<Outcome> read_outcomes(std::string_view output) const;

 private:
  struct Entry {
    const Job* job = nullptr;
    /// If JavaScript was given only some members of the body: where they are.
    std::optional<std::vector<MemberText>> found;
  };

  void append_scope(Entry& entry);
  void append_value(const Value& value, std::string_view prefix = {});
  void append_shared(const Value& value);
  static Outcome read_record(const Entry& entry, std::string_view record);
  static void apply_changes(const Entry& entry, std::span<const MemberText> changes, Outcome& outcome);

  Shared shared_;
  std::vector<Entry> entries_;
  std::string input_;
};

}  // namespace millrace::script
