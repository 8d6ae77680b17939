#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "aws/connection.hpp"

namespace millrace::aws {

struct ObjectAddress {
  std::string bucket;
  /// As it is, not encoded.
  std::string key;
  /// Empty for the latest.
  std::string version_id;
  /// The bucket's, if it is known. If not, S3 is asked.
  std::string region;
};

/// An object that is being read, in constant memory.
class S3Object {
 public:
  virtual ~S3Object() = default;

  /// As it is stored.
  virtual std::optional<std::uint64_t> size() const = 0;
  /// Such as `gzip`, or empty. Nothing is inflated here.
  virtual std::string content_encoding() const = 0;
  /// The next piece; empty at the end. A download that breaks goes on where it stopped, if the object is the same.
  virtual Task<std::string> read() = 0;
};

/// The three S3 calls that queues need. A missing object is a `not_found` Error. It outlives its calls and objects.
class S3Client {
 public:
  S3Client(Connection& connection, net::HttpClient& http) : connection_(connection), http_(http) {}

  Task<std::unique_ptr<S3Object>> get_object(ObjectAddress address);
  Task<> put_object(ObjectAddress address, std::string body);
  Task<> delete_object(ObjectAddress address);

 private:
  class Reader;
  class Transport;

  /// The request has no target and no Host yet. With `download`, the reply's body is left there to be read.
  Task<> call(const ObjectAddress& address, net::HttpRequest request, std::unique_ptr<net::HttpDownload>* download);

  Connection& connection_;
  net::HttpClient& http_;
  /// Of the buckets that were not where they were first looked for.
  std::map<std::string, std::string> regions_;
};

}  // namespace millrace::aws
