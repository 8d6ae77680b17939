#pragma once

#include <span>

#include "broker/broker.hpp"
#include "broker/http/call.hpp"

namespace millrace::broker {

/// One of SQS's actions: it reads its request from the call, asks the broker, and replies.
struct Action {
  std::string_view name;
  Task<net::HttpResponse> (*perform)(Broker& broker, Call& call);
  /// Query refuses it at a queue's path.
  bool root_only = false;
};

std::span<const Action> message_actions();
std::span<const Action> queue_actions();
std::span<const Action> inspection_actions();

inline const Action* find_action(std::string_view name) {
  for (const std::span<const Action> actions : {message_actions(), queue_actions(), inspection_actions()}) {
    for (const Action& action : actions) {
      if (action.name == name) return &action;
    }
  }
  return nullptr;
}

}  // namespace millrace::broker
