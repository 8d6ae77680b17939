#pragma once

#include <string>

#include "engine/message.hpp"
#include "engine/source.hpp"
#include "script/program.hpp"

namespace millrace::engine {

class Turns;

/// One message's way through a list of steps.
struct Run {
  /// What a script sees. Only what it `reads` is built.
  script::Scope scope(script::Reads reads, std::string_view pipeline) const;

  Source& source;
  Message message;
  /// Which record, item and parallel branch it is: `/3/0`. Empty for a source's only record.
  std::string place;
  /// If it is one of several that keep their order.
  Turns* turns = nullptr;
  std::size_t turn = 0;
};

}  // namespace millrace::engine
