#pragma once

#include "base/random.hpp"
#include "net/http.hpp"
#include "sqs/wire/fields.hpp"

namespace millrace::broker {

/// Words the reply to one request, in the protocol that its headers ask for.
class Replies {
 public:
  Replies(const net::HttpRequest& request, Random& random);

  bool is_query() const { return protocol_ != Protocol::json; }

  /// `result` is empty for an action that has none.
  net::HttpResponse success(std::string_view action, const sqs::wire::Description& result) const;
  net::HttpResponse failure(const Error& error) const;
  /// For a request that names no action at all.
  net::HttpResponse unknown_operation() const;

 private:
  enum class Protocol { json, query, query_accepting_json };

  net::HttpResponse respond(int status, std::string_view content_type, std::string body) const;
  template <class Content>
  net::HttpResponse respond_to_query(int status, const Content& content) const;

  Protocol protocol_ = Protocol::query;
  std::string request_id_;
};

}  // namespace millrace::broker
