#pragma once

#include <functional>

#include "engine/steps.hpp"

namespace millrace::engine {

/// Several messages for the same steps: the records of one body, or the items of a loop.
struct Items {
  struct Origin {
    Source* source;
    std::size_t number;
  };

  std::size_t count = 0;
  std::function<Message(std::size_t index)> make;
  /// Called for each that neither failed nor was dropped.
  std::function<void(std::size_t index, Message& result)> finished;
  /// Each gets this, a slash and its number as its place.
  std::string place;
  std::size_t first_number = 0;
  /// So many at once, in no order. If empty they keep their order, and only their writes to SQS overlap: see Turns.
  std::optional<int> concurrency;
  /// The size of the `vars` that each starts with. Each that changes them gets a copy.
  std::size_t vars_bytes = 0;
  /// Where they come from several sources, as in a stream: that of each, and its number there.
  std::function<Origin(std::size_t index)> origin;
  /// Called for each that was started, however it ended.
  std::function<void(std::size_t index, const Ending&)> ended;
};

/// Gives the failure of the first that failed, after which no more are started; `dropped` if all of them were.
Task<Ending> run_items(Loop& loop, Steps& steps, Source& source, const Items& items);

}  // namespace millrace::engine
