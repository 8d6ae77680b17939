#pragma once

#include "broker/requests.hpp"
#include "sqs/wire/fields.hpp"

// Actions beyond SQS's, by which `millrace queue` looks into a queue without receiving from it.
namespace millrace::broker {

/// Gives an InspectionVersion.
inline constexpr std::string_view hello_action = "MillraceHello";
/// Takes a PeekRequest, and gives a PeekPage.
inline constexpr std::string_view peek_action = "MillracePeek";
/// These two take PeekedPositions, and give a TakenCount.
inline constexpr std::string_view remove_action = "MillraceRemove";
inline constexpr std::string_view move_action = "MillraceMove";
/// SendMessageBatch with no limit of ten entries.
inline constexpr std::string_view send_action = "MillraceSend";

struct InspectionVersion {
  static constexpr int current = 1;
  std::optional<int> number;
};

struct PeekedPositions {
  std::string queue_url;
  std::vector<Position> positions;
  /// Only for a move.
  std::string destination_url;
};

struct TakenCount {
  std::size_t count = 0;
};

void describe(sqs::wire::Fields& fields, InspectionVersion& shape);
void describe(sqs::wire::Fields& fields, PeekRequest& shape);
void describe(sqs::wire::Fields& fields, PeekPage& shape);
void describe(sqs::wire::Fields& fields, PeekedPositions& shape);
void describe(sqs::wire::Fields& fields, TakenCount& shape);

}  // namespace millrace::broker
