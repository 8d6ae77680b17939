#pragma once

#include "aws/s3_client.hpp"
#include "codec/gunzip.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {

/// The most bytes that an object may hold, once inflated.
struct SizeLimit {
  std::uint64_t bytes;
  /// What to do about one that holds more.
  std::string_view fix;
};

/// An object's content, a piece at a time, inflated if it is gzip.
class ObjectReader {
 public:
  ObjectReader(Loop& loop, std::unique_ptr<aws::S3Object> object, SizeLimit limit)
      : loop_(loop), object_(std::move(object)), limit_(limit) {}

  /// Valid until the next call; empty at the end.
  Task<std::string_view> next();
  /// As a string.
  Task<Value> read_all();

 private:
  Task<std::string_view> next_piece();
  void require_within_limit(std::uint64_t bytes) const;

  Loop& loop_;
  std::unique_ptr<aws::S3Object> object_;
  SizeLimit limit_;
  std::unique_ptr<codec::Gunzip> gunzip_;
  std::string piece_;
  std::uint64_t given_ = 0;
  bool started_ = false;
};

/// S3, as one node reaches it. It outlives its calls and readers.
class ObjectStore {
 public:
  /// `connection` names one of the file's. If it is empty, that of each call's `queue` is used, or else the default.
  ObjectStore(Pipeline& pipeline, std::string connection);
  ~ObjectStore();

  Task<ObjectReader> open(const Placement& queue, aws::ObjectAddress address, SizeLimit limit);
  Task<> put(const Placement& queue, aws::ObjectAddress address, std::string body);

 private:
  struct Client;

  aws::S3Client& client(const Placement& queue);

  Pipeline& pipeline_;
  std::string connection_;
  std::map<const ConnectionDefinition*, std::unique_ptr<Client>> clients_;
};

/// Notes what a node does in S3, and checks the names that it gives.
void use_buckets(BucketUse use, const Check& check);
/// A message chooses the bucket, so it must be one that the file allows.
void require_listed_bucket(const std::vector<std::string>& buckets, const std::string& bucket);

}  // namespace millrace::nodes
