#include "admin/editing/secret_keeper.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json_writer.hpp"

namespace millrace::admin {
namespace {

constexpr std::string_view stand_in_prefix = "hidden-secret-";
constexpr std::size_t stand_in_digits = 12;
/// A shorter text may be there by chance.
constexpr std::size_t shortest_blotted = 10;

bool is_stand_in(std::string_view value) {
  return value.starts_with(stand_in_prefix) && value.size() == stand_in_prefix.size() + stand_in_digits;
}

template <class Respell>
std::string with_respelled(std::string_view text, const std::vector<SecretPlace>& places, Respell respell) {
  std::string result;
  std::size_t copied = 0;
  for (const SecretPlace& place : places) {
    result.append(text.substr(copied, place.start - copied)).append(respell(place));
    copied = place.start + place.spelling.size();
  }
  return result.append(text.substr(copied));
}

std::string inside_json_quotes(std::string_view text) {
  const std::string quoted = json_quoted(text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

std::string SecretKeeper::hide(std::string_view text) {
  return with_respelled(text, find_secrets(text, keys_), [this](const SecretPlace& place) {
    if (is_stand_in(place.value)) return std::string(place.spelling);
    std::string stand_in =
        std::string(stand_in_prefix) + to_hex(hmac_sha256(key_, place.spelling)).substr(0, stand_in_digits);
    by_stand_in_.emplace(stand_in, Secret{std::string(place.spelling), place.value});
    note(place.value, stand_in);
    return stand_in;
  });
}

const SecretKeeper::Secret* SecretKeeper::behind(const SecretPlace& place) const {
  const auto found = by_stand_in_.find(place.value);
  return found == by_stand_in_.end() ? nullptr : &found->second;
}

std::string SecretKeeper::restore(std::string_view text) const {
  const std::vector<SecretPlace> places = find_secrets(text, keys_);
  std::vector<std::string> meant;
  for (const SecretPlace& place : places) {
    if (is_stand_in(place.value) && behind(place) == nullptr) {
      throw Error(ErrorType::invalid_request,
                  fmt::format("line {} stands for a secret that the file no longer holds",
                              std::ranges::count(text.substr(0, place.start), '\n') + 1),
                  "Write a ${NAME} reference in its place, or discard the draft.");
    }
    meant.push_back(behind(place) == nullptr ? place.value : behind(place)->value);
  }
  const auto restored = [&](bool in_quotes) {
    return with_respelled(text, places, [&](const SecretPlace& place) {
      const Secret* secret = behind(place);
      if (secret == nullptr) return std::string(place.spelling);
      const bool is_in_url = text.substr(0, place.start).ends_with(':');
      return in_quotes && !is_in_url ? json_quoted(secret->value) : secret->spelling;
    });
  };
  // The old spelling may mean something else where an edit has put it, such as between braces.
  const std::string as_it_was = restored(false);
  return std::ranges::equal(find_secrets(as_it_was, keys_), meant, {}, &SecretPlace::value) ? as_it_was
                                                                                            : restored(true);
}

void SecretKeeper::note(const std::string& value, const std::string& stand_in) {
  if (value.size() < shortest_blotted) return;
  // A trial's JSON holds texts that are JSON in turn.
  const std::string in_json = inside_json_quotes(value);
  for (const std::string& quoted : {value, in_json, inside_json_quotes(in_json)}) blots_.emplace(quoted, stand_in);
}

void SecretKeeper::note_variable(const std::string& name, const std::string& value) {
  note(value, "${" + name + "}");
}

std::string SecretKeeper::blot_out(std::string output) const {
  for (const auto& [secret, stand_in] : blots_) {
    for (std::size_t at = output.find(secret); at != std::string::npos;
         at = output.find(secret, at + stand_in.size())) {
      output.replace(at, secret.size(), stand_in);
    }
  }
  return output;
}

}  // namespace millrace::admin
