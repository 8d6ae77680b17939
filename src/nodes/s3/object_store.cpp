#include "nodes/s3/object_store.hpp"

#include <algorithm>

namespace millrace::nodes {
namespace {

const ConnectionDefinition& connection_for_s3(const Definition& file, const std::string& name, const Placement& queue) {
  if (name.empty() && queue.connection != nullptr) return *queue.connection;
  const ConnectionDefinition* named = file.find_connection(name.empty() ? Definition::default_connection : name);
  return named != nullptr ? *named : file.implicit_connection;
}

}  // namespace

Task<std::string_view> ObjectReader::next() {
  // A small download can inflate for a long time, and leases must be renewed meanwhile.
  co_await Sleep(loop_, 0s);
  const std::string_view piece = co_await next_piece();
  given_ += piece.size();
  require_within_limit(given_);
  co_return piece;
}

Task<std::string_view> ObjectReader::next_piece() {
  if (!std::exchange(started_, true)) {
    require_within_limit(object_->size().value_or(0));
    piece_ = co_await object_->read();
    if (piece_.size() == 1) piece_ += co_await object_->read();
    if (!codec::is_gzip(piece_)) co_return piece_;
    gunzip_ = std::make_unique<codec::Gunzip>(limit_.bytes, std::string(limit_.fix));
    gunzip_->feed(std::move(piece_));
  }
  while (true) {
    if (const std::string_view inflated = gunzip_ ? gunzip_->next() : std::string_view(); !inflated.empty())
      co_return inflated;
    piece_ = co_await object_->read();
    if (!gunzip_) co_return piece_;
    if (piece_.empty()) break;
    gunzip_->feed(std::move(piece_));
  }
  gunzip_->finish();
  co_return std::string_view();
}

Task<Value> ObjectReader::read_all() {
  std::string all;
  for (;;) {
    const std::string_view piece = co_await next();
    if (piece.empty()) co_return Value::string(std::move(all));
    all += piece;
  }
}

void ObjectReader::require_within_limit(std::uint64_t bytes) const {
  if (bytes <= limit_.bytes) return;
  throw Error(ErrorType::limit, fmt::format("the object holds more than {} bytes", limit_.bytes),
              std::string(limit_.fix));
}

struct ObjectStore::Client {
  Client(Host& host, const aws::ConnectionSettings& settings)
      : http(*host.io, aws::http_options(settings, host.environment)),
        connection(host.loop, http, settings, host.environment),
        s3(connection, http) {}

  net::HttpClient http;
  aws::Connection connection;
  aws::S3Client s3;
};

ObjectStore::ObjectStore(Pipeline& pipeline, std::string connection)
    : pipeline_(pipeline), connection_(std::move(connection)) {}

ObjectStore::~ObjectStore() = default;

aws::S3Client& ObjectStore::client(const Placement& queue) {
  if (pipeline_.host().io == nullptr) {
    throw Error(ErrorType::configuration, "S3 cannot be called in a test or a trial run", "Give the body itself.");
  }
  const ConnectionDefinition& connection = connection_for_s3(pipeline_.file(), connection_, queue);
  std::unique_ptr<Client>& client = clients_[&connection];
  if (!client) client = std::make_unique<Client>(pipeline_.host(), connection);
  return client->s3;
}

Task<ObjectReader> ObjectStore::open(const Placement& queue, aws::ObjectAddress address, SizeLimit limit) {
  std::unique_ptr<aws::S3Object> object = co_await client(queue).get_object(std::move(address));
  co_return ObjectReader(pipeline_.loop(), std::move(object), limit);
}

Task<> ObjectStore::put(const Placement& queue, aws::ObjectAddress address, std::string body) {
  return client(queue).put_object(std::move(address), std::move(body));
}

void use_buckets(BucketUse use, const Check& check) {
  check_connection_name(use.connection, check);
  const auto is_no_name = [](const std::string& bucket) {
    return bucket.empty() || bucket.find_first_of(":/* ") != std::string::npos;
  };
  if (std::ranges::any_of(use.buckets, is_no_name) || (use.buckets.empty() && check.has("bucket"))) {
    check.error("bucket", "`bucket` takes a bucket's name alone, with no `s3://`, ARN or path");
  }
  Loader::PipelineState& pipeline = check.loader.pipeline;
  for (const ConnectionDefinition& each : check.loader.file.connections) pipeline.fingerprint += each.fingerprint;
  pipeline.bucket_uses.push_back(std::move(use));
}

void require_listed_bucket(const std::vector<std::string>& buckets, const std::string& bucket) {
  if (buckets.empty() || std::ranges::contains(buckets, bucket)) return;
  throw Error(ErrorType::invalid_message, "the message points to a bucket that `bucket` does not list",
              "Add it there, if its objects are meant for this pipeline.");
}

}  // namespace millrace::nodes
