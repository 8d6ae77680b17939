#pragma once

#include <span>
#include <string>
#include <string_view>

#include "net/http.hpp"

namespace millrace::aws {

/// The failure that a reply of STS or S3 stands for, whatever its body is.
Error read_xml_error(net::HttpResponse& reply);

/// The text of the first element with that name. Empty if there is none, or if `xml` is not XML.
std::string xml_text(std::string_view xml, const char* element);

/// Makes a server's words fit for a log: one short line, which is withheld if it shares eight bytes in a row with
/// any of `secrets`, or has a shorter one as a word.
void make_discreet(Error& error, std::span<const std::string_view> secrets);

}  // namespace millrace::aws
