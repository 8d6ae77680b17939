#pragma once

#include "codec/codec.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {

/// `encoding` and its options, for every node that decodes or encodes.
struct FormatSettings : codec::Format {
  void describe(Fields& fields);
  void describe_options(Fields& fields);
  void check(Check& check) const;
};

FieldBuilder choose_encoding(FieldBuilder field);

/// The one record in `text`, or for an encoding of many records, an array of them.
Value decode_as_one(const Value& text, const codec::Format& format);

}  // namespace millrace::nodes
