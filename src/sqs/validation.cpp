#include "sqs/validation.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "base/text.hpp"
#include "sqs/errors.hpp"

namespace millrace::sqs {
namespace {

constexpr std::string_view allowed_characters =
    "#x9 | #xA | #xD | #x20 to #xD7FF | #xE000 to #xFFFD | #x10000 to #x10FFFF";
constexpr std::size_t max_name_length = 80;
constexpr std::size_t max_id_length = 128;
constexpr std::size_t max_attribute_name_length = 256;

struct Character {
  char32_t code;
  /// In bytes; 0 where the text is not UTF-8, and `code` is then the byte.
  std::size_t length;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return {lead, 0};
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U) return {lead, 0};
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  const std::size_t shortest = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  return length == shortest ? Character{code, length} : Character{lead, 0};
}

bool is_allowed_character(char32_t code) {
  return code == '\t' || code == '\n' || code == '\r' || (code >= 0x20 && code <= 0xD7FF) ||
         (code >= 0xE000 && code <= 0xFFFD) || (code >= 0x10000 && code <= 0x10FFFF);
}

/// With no early exit, so that the compiler checks many bytes at once.
bool is_printable_ascii(std::string_view block) {
  signed char lowest = ' ';
  for (const char byte : block) lowest = std::min(lowest, static_cast<signed char>(byte));
  return lowest == ' ';
}

bool is_ascii_digit(char32_t code) {
  return code >= '0' && code <= '9';
}

bool is_name_character(char32_t code) {
  return is_ascii_digit(code) || (code >= 'A' && code <= 'Z') || (code >= 'a' && code <= 'z') || code == '_' ||
         code == '-';
}

/// AWS takes the letters of other alphabets too. This lets through all but the blocks of signs and symbols.
bool is_foreign_letter(char32_t code) {
  return code >= 0xC0 && code != 0xD7 && code != 0xF7 && (code < 0x2000 || code > 0x303F) && code <= 0xD7FF;
}

/// An Error in the wording asked for. Only the discreet one says `plain`.
Error refusal(Wording wording, Error aws, ErrorType type, std::string plain, std::string fix) {
  if (wording == Wording::discreet) return {type, std::move(plain), std::move(fix), std::move(aws.aws_code)};
  aws.type = type;
  aws.solution = std::move(fix);
  return aws;
}

Error invalid_value(std::string text) {
  return make_error("InvalidParameterValue", std::move(text));
}

/// Why an attribute is refused.
struct AttributeFault {
  std::string aws;
  std::string plain;
};

std::optional<AttributeFault> check_attribute_name(std::string_view name) {
  if (name.empty()) {
    return AttributeFault{"The request must contain non-empty message (user) attribute names.", "has no name"};
  }
  const std::string lower = to_lower(name.substr(0, 7));
  if (lower.starts_with("aws.") || lower == "amazon.") {
    return AttributeFault{
        "You can't use message attribute names beginning with 'AWS.' or 'Amazon.'. These strings are reserved for "
        "internal use.",
        "has a name that starts with AWS. or Amazon."};
  }
  if (name.starts_with('.') || name.ends_with('.') || name.contains("..")) {
    return AttributeFault{
        "Message (user) attribute name must not start or end with a period, or contain successive periods.",
        "has a name with a dot first, last or doubled"};
  }
  std::size_t length = 0;
  for (; !name.empty(); ++length) {
    const auto [code, bytes] = first_character(name);
    if (bytes == 0 || (!is_name_character(code) && code != '.' && !is_foreign_letter(code))) {
      return AttributeFault{
          fmt::format("Invalid non-alphanumeric character '#x{:X}' was found in the message attribute name. Can only "
                      "include alphanumeric characters, hyphens, underscores, or dots.",
                      static_cast<std::uint32_t>(code)),
          "has a name with a character other than a letter, a digit, a hyphen, an underscore or a dot"};
    }
    name.remove_prefix(bytes);
  }
  if (length <= max_attribute_name_length) return std::nullopt;
  return AttributeFault{"Message (user) attribute name must be less than 256 Bytes.",
                        "has a name of over 256 characters"};
}

/// A decimal of up to 38 significant digits, zero or of a size from 10^-128 to 10^126.
bool is_sqs_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.empty() || (!is_ascii_digit(text.front()) && text.front() != '.')) return false;
  const std::optional<double> size = parse_number<double>(text);
  if (!size) return false;
  if (*size == 0) return true;
  std::string_view digits = text.substr(0, text.find_first_of("eE"));
  digits = digits.substr(0, digits.find_last_not_of("0.") + 1);
  digits.remove_prefix(digits.find_first_not_of("0."));
  return std::ranges::count_if(digits, is_ascii_digit) <= 38 && *size >= 1e-128 && *size <= 1e126;
}

std::string forbidden_character_text(std::string_view text, std::size_t offset, std::string_view place) {
  return fmt::format("Invalid binary character '#x{:X}' was found in the {}, the set of allowed characters is {}",
                     static_cast<std::uint32_t>(first_character(text.substr(offset)).code), place, allowed_characters);
}

std::optional<AttributeFault> check_attribute(std::string_view name, const MessageAttribute& attribute) {
  if (std::optional<AttributeFault> fault = check_attribute_name(name)) return fault;
  const std::string_view type = attribute.data_type;
  const std::string_view kind = type.substr(0, type.find('.'));
  if (type.empty()) {
    return AttributeFault{fmt::format("Message (user) attribute '{}' must contain a non-empty attribute type.", name),
                          "has no type"};
  }
  if ((kind != "String" && kind != "Number" && kind != "Binary") || find_forbidden_character(type)) {
    return AttributeFault{fmt::format("The type of message (user) attribute '{}' is invalid. You must use only the "
                                      "following supported type prefixes: Binary, Number, String.",
                                      name),
                          "has a type other than String, Number or Binary, with an optional .label"};
  }
  if (type.size() > max_attribute_name_length) {
    return AttributeFault{"Message (user) attribute type must be less than 256 Bytes.",
                          "has a type of over 256 characters"};
  }
  if (attribute.value.empty()) {
    return AttributeFault{
        fmt::format("Message (user) attribute '{}' must contain a non-empty value of type '{}'.", name, kind),
        "has an empty value"};
  }
  if (attribute.is_binary()) return std::nullopt;
  if (const std::optional<std::size_t> offset = find_forbidden_character(attribute.value)) {
    return AttributeFault{
        forbidden_character_text(attribute.value, *offset, fmt::format("message attribute '{}' value", name)),
        fmt::format("has a character that SQS forbids at byte {} of its value", *offset)};
  }
  if (kind == "Number" && !is_sqs_number(attribute.value)) {
    return AttributeFault{fmt::format("Can't cast the value of message (user) attribute '{}' to a number.", name),
                          "is a Number, but its value is not a decimal of up to 38 digits within 1e-128 and 1e126"};
  }
  return std::nullopt;
}

std::optional<Error> check_attributes(const MessageAttributes& attributes, Wording wording) {
  if (attributes.size() > max_attributes) {
    return refusal(wording,
                   invalid_value(fmt::format("Number of message attributes [{}] exceeds the allowed maximum [{}].",
                                             attributes.size(), max_attributes)),
                   ErrorType::invalid_message,
                   fmt::format("the message has {} attributes, and SQS takes {}", attributes.size(), max_attributes),
                   "Send fewer attributes, or move some into the body.");
  }
  std::size_t number = 0;
  for (const auto& [name, attribute] : attributes) {
    ++number;
    if (std::optional<AttributeFault> fault = check_attribute(name, attribute)) {
      return refusal(wording, invalid_value(std::move(fault->aws)), ErrorType::invalid_message,
                     fmt::format("attribute {} of {}, in name order, {}", number, attributes.size(), fault->plain),
                     "Mend that attribute, or leave it out.");
    }
  }
  return std::nullopt;
}

std::optional<Error> check_system_attributes(const MessageAttributes& attributes, Wording wording) {
  for (const auto& [name, attribute] : attributes) {
    const bool known = name == "AWSTraceHeader";
    if (known && attribute.data_type == "String" && !check_attribute(name, attribute)) continue;
    return refusal(wording,
                   invalid_value(known ? "Message system attribute 'AWSTraceHeader' must contain a non-empty value of "
                                         "type 'String'."
                                       : fmt::format("Message system attribute name '{}' is invalid.", name)),
                   ErrorType::invalid_message, "a system attribute is not an AWSTraceHeader of type String",
                   "Set no system attribute but AWSTraceHeader, to some text.");
  }
  return std::nullopt;
}

std::optional<Error> check_content(const OutgoingMessage& message, const SendRules& rules) {
  if (message.body.empty()) {
    return refusal(rules.wording, missing_parameter("MessageBody"), ErrorType::invalid_message, "the body is empty",
                   "Send at least one character.");
  }
  if (const std::size_t size = message_size(message.body, message.attributes); size > rules.max_bytes) {
    return refusal(
        rules.wording,
        invalid_value(fmt::format("One or more parameters {}. Reason: Message must be shorter than {} bytes.",
                                  rules.wording == Wording::aws_batch ? "cannot be validated" : "are invalid",
                                  rules.max_bytes)),
        ErrorType::message_too_large,
        fmt::format("the message has {} bytes with its attributes, and the queue takes {}", size, rules.max_bytes),
        "Send a smaller message: split it, or store the content elsewhere and send its address.");
  }
  if (const std::optional<std::size_t> offset = find_forbidden_character(message.body)) {
    return refusal(
        rules.wording,
        make_error("InvalidMessageContents", forbidden_character_text(message.body, *offset, "message body")),
        ErrorType::invalid_message, fmt::format("the body has a character that SQS forbids at byte offset {}", *offset),
        "Send UTF-8 with no control character but tab, CR and LF, and no U+FFFE or U+FFFF; use base64 for binary "
        "data.");
  }
  return std::nullopt;
}

std::optional<Error> check_delay(int seconds, const SendRules& rules) {
  if (seconds < 0 || seconds > max_delay.count()) {
    return refusal(rules.wording,
                   invalid_parameter(std::to_string(seconds), "DelaySeconds", "DelaySeconds must be >= 0 and <= 900."),
                   ErrorType::invalid_request, fmt::format("a delay of {} s is out of range", seconds),
                   "Use a delay from 0 to 15 minutes.");
  }
  if (!rules.fifo || seconds == 0) return std::nullopt;
  return refusal(rules.wording,
                 invalid_parameter(std::to_string(seconds), "DelaySeconds",
                                   "The request include parameter that is not valid for this queue type."),
                 ErrorType::invalid_request, "a message for a FIFO queue cannot have a delay of its own",
                 "Set the delay on the queue.");
}

std::optional<Error> check_dedup_id(std::string_view id, const SendRules& rules) {
  if (rules.fifo) return check_id(id, "MessageDeduplicationId", rules.wording);
  return refusal(rules.wording,
                 invalid_parameter(id, "MessageDeduplicationId",
                                   "The request include parameter that is not valid for this queue type."),
                 ErrorType::invalid_request, "a message for a standard queue cannot have a dedup id",
                 "Leave the dedup id out, or use a FIFO queue.");
}

}  // namespace

std::optional<std::size_t> find_forbidden_character(std::string_view text) {
  constexpr std::size_t block = 64;
  std::size_t offset = 0;
  while (offset < text.size()) {
    if (text.size() - offset >= block && is_printable_ascii({text.data() + offset, block})) {
      offset += block;
      continue;
    }
    for (const std::size_t end = std::min(offset + block, text.size()); offset < end;) {
      const auto [code, length] = first_character(text.substr(offset));
      if (length == 0 || !is_allowed_character(code)) return offset;
      offset += length;
    }
  }
  return std::nullopt;
}

std::optional<Error> check_id(std::string_view id, std::string_view parameter, Wording wording) {
  const auto is_graphic = [](char character) { return character >= '!' && character <= '~'; };
  if (!id.empty() && id.size() <= max_id_length && std::ranges::all_of(id, is_graphic)) return std::nullopt;
  const std::string reason =
      fmt::format("{} can only include alphanumeric and punctuation characters. 1 to 128 in length.", parameter);
  return refusal(wording, invalid_parameter(id, parameter, reason), ErrorType::invalid_request,
                 fmt::format("the {} of {} bytes is not valid", parameter, id.size()),
                 "Use 1 to 128 ASCII letters, digits and punctuation marks, with no spaces.");
}

std::optional<Error> check_fifo_ids_present(const OutgoingMessage& message, const SendRules& rules) {
  if (!rules.fifo) return std::nullopt;
  if (!message.group_id) {
    Error aws = missing_parameter("MessageGroupId");
    if (rules.wording == Wording::aws_batch) aws = invalid_value(aws.message);
    return refusal(rules.wording, aws, ErrorType::invalid_request, "a message for a FIFO queue needs a group id",
                   "Set `group_id`: messages that share one are delivered in order.");
  }
  if (message.dedup_id || rules.content_dedup) return std::nullopt;
  return refusal(rules.wording,
                 invalid_value("The queue should either have ContentBasedDeduplication enabled or "
                               "MessageDeduplicationId provided explicitly"),
                 ErrorType::invalid_request, "a message for this FIFO queue needs a dedup id",
                 "Set `dedup_id`, or `content_dedup` on the queue.");
}

std::optional<Error> check_message(const OutgoingMessage& message, const SendRules& rules) {
  std::optional<Error> error = check_content(message, rules);
  if (!error) error = check_attributes(message.attributes, rules.wording);
  if (!error) error = check_system_attributes(message.system_attributes, rules.wording);
  if (!error && message.delay_seconds) error = check_delay(*message.delay_seconds, rules);
  if (!error && message.group_id) error = check_id(*message.group_id, "MessageGroupId", rules.wording);
  if (!error && message.dedup_id) error = check_dedup_id(*message.dedup_id, rules);
  if (!error) error = check_fifo_ids_present(message, rules);
  return error;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() <= max_name_length && std::ranges::all_of(name, is_name_character);
}

std::optional<Error> check_queue_name(std::string_view name, bool fifo) {
  if (!fifo) {
    if (is_plain_name(name)) return std::nullopt;
    return invalid_value("Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length");
  }
  if (is_fifo_queue(name) && name.size() <= max_name_length && is_plain_name(name.substr(0, name.rfind('.')))) {
    return std::nullopt;
  }
  return invalid_value(
      "The name of a FIFO queue can only include alphanumeric characters, hyphens, or underscores, must end with .fifo "
      "suffix and be 1 to 80 in length.");
}

Error invalid_parameter(std::string_view value, std::string_view parameter, std::string_view reason) {
  return invalid_value(fmt::format("Value {} for parameter {} is invalid. Reason: {}", value, parameter, reason));
}

Error missing_parameter(std::string_view parameter) {
  return make_error("MissingParameter", fmt::format("The request must contain the parameter {}.", parameter));
}

}  // namespace millrace::sqs
