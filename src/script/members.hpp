#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "script/plan.hpp"

// Takes members out of the text of a JSON object, and puts them back, leaving every other byte alone.
namespace millrace::script {

struct MemberText {
  /// In `Plan::members`.
  std::size_t index = 0;
  /// JSON.
  std::string_view value;
};

/// Every occurrence of the wanted members, in order, pointing into `object`.
std::vector<MemberText> find_members(std::string_view object, std::span<const Plan::Member> wanted);

/// Appends an object that has only these members.
void append_object(std::string& out, std::span<const Plan::Member> names, std::span<const MemberText> members);

/// `object`, in which `found` were found, with `changes` in their places, or else at its end.
std::string splice_members(std::string_view object, std::span<const Plan::Member> names,
                           std::span<const MemberText> found, std::span<const MemberText> changes);

}  // namespace millrace::script
