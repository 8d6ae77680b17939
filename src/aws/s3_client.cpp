#include "aws/s3_client.hpp"

#include <array>

#include <fmt/core.h>

#include "aws/caller.hpp"
#include "aws/regions.hpp"
#include "aws/s3_endpoint.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace millrace::aws {
namespace {

constexpr std::size_t most_error_bytes = 65'536;
constexpr int most_fruitless_resumptions = 3;
/// An upload's deadline grows with its size, at this rate.
constexpr double slowest_upload_bytes_per_second = 250'000;

std::string object_target(const Endpoint& endpoint, const ObjectAddress& address) {
  // With no key, the call would be about the bucket itself.
  if (address.key.empty()) throw Error(ErrorType::invalid_request, "the object's key is empty");
  return fmt::format("{}/{}{}{}", endpoint.path, net::percent_encode_path(address.key),
                     address.version_id.empty() ? "" : "?versionId=", net::percent_encode(address.version_id));
}

/// Names the bucket but not the key, which is part of a message.
Error explain_s3_failure(Error error, const ObjectAddress& address, std::string_view method) {
  const std::string action = fmt::format("{}{}Object", method.front(), to_lower(method.substr(1)));
  if (!error.aws_code.empty()) make_discreet(error, std::array<std::string_view, 1>{address.key});
  if (error.type == ErrorType::access_denied) {
    error.solution = fmt::format("Grant s3:{}{} on the bucket's objects, and the use of its KMS key if it has one.",
                                 action, address.version_id.empty() ? "" : "Version");
  }
  error.message = fmt::format("{} in the bucket {} failed: {}", action, address.bucket, error.message);
  return error;
}

}  // namespace

/// Leaves a good reply's body unread, and notes where a bad one says that the bucket is.
class S3Client::Transport final : public net::HttpTransport {
 public:
  explicit Transport(net::HttpClient& http) : http_(http) {}

  Task<net::HttpResponse> send(const net::Origin& origin, const net::HttpRequest& request, Duration timeout) override {
    download = co_await http_.download(origin, request, timeout);
    net::HttpResponse reply{download->head().status, download->head().headers};
    if (reply.status / 100 == 2) co_return reply;
    for (bool more = true; more && reply.body.size() < most_error_bytes;) {
      const std::string piece = co_await download->read();
      reply.body += piece;
      more = !piece.empty();
    }
    bucket_region = net::find_header(reply.headers, "x-amz-bucket-region").value_or(xml_text(reply.body, "Region"));
    co_return reply;
  }

  std::unique_ptr<net::HttpDownload> download;
  std::string bucket_region;

 private:
  net::HttpClient& http_;
};

class S3Client::Reader final : public S3Object {
 public:
  Reader(S3Client& client, ObjectAddress address, std::unique_ptr<net::HttpDownload> download)
      : client_(client),
        address_(std::move(address)),
        headers_(download->head().headers),
        download_(std::move(download)) {}

  std::optional<std::uint64_t> size() const override { return parse_number<std::uint64_t>(header("Content-Length")); }
  std::string content_encoding() const override { return header("Content-Encoding"); }

  Task<std::string> read() override {
    for (int resumptions = 0;; ++resumptions) {
      Result<std::string> piece = co_await attempt(download_->read());
      if (piece.ok()) {
        position_ += piece.value().size();
        co_return std::move(piece.value());
      }
      if (!piece.error().is_outage() || header("ETag").empty() || resumptions == most_fruitless_resumptions) {
        throw explain_s3_failure(piece.error(), address_, "GET");
      }
      co_await resume();
    }
  }

 private:
  std::string header(std::string_view name) const { return std::string(net::find_header(headers_, name).value_or("")); }

  Task<> resume() {
    const net::HttpRequest request{
        .headers = {{"Range", fmt::format("bytes={}-", position_)}, {"If-Match", header("ETag")}}};
    std::unique_ptr<net::HttpDownload> rest;
    co_await client_.call(address_, request, &rest);
    if (rest->head().status != 206 && position_ > 0) {
      throw explain_s3_failure(Error(ErrorType::network, "the download broke, and the server cannot resume it"),
                               address_, "GET");
    }
    download_ = std::move(rest);
  }

  S3Client& client_;
  ObjectAddress address_;
  net::Headers headers_;
  std::unique_ptr<net::HttpDownload> download_;
  std::uint64_t position_ = 0;
};

Task<> S3Client::call(const ObjectAddress& address, net::HttpRequest request,
                      std::unique_ptr<net::HttpDownload>* download) {
  const Duration timeout = connection_.settings().timeout +
                           from_seconds(static_cast<double>(request.body.size()) / slowest_upload_bytes_per_second);
  for (bool redirected = false;; redirected = true) {
    const auto moved = regions_.find(address.bucket);
    const std::string region = moved != regions_.end() ? moved->second : address.region;
    const Endpoint endpoint =
        bucket_endpoint(connection_.endpoint("s3", {is_region(region) ? region : ""}), address.bucket);
    Call call{.endpoint = endpoint, .request = request, .timeout = timeout};
    call.request.target = object_target(endpoint, address);
    call.request.headers.emplace_back("Host", endpoint.host);

    Transport transport(http_);
    const Result<net::HttpResponse> reply = co_await attempt(connection_.call(call, transport));
    if (reply.ok()) {
      if (download != nullptr) *download = std::move(transport.download);
      co_return;
    }
    if (redirected || !is_region(transport.bucket_region) || transport.bucket_region == endpoint.region) {
      throw explain_s3_failure(reply.error(), address, request.method);
    }
    regions_[address.bucket] = transport.bucket_region;
  }
}

Task<std::unique_ptr<S3Object>> S3Client::get_object(ObjectAddress address) {
  std::unique_ptr<net::HttpDownload> download;
  co_await call(address, {}, &download);
  co_return std::make_unique<Reader>(*this, std::move(address), std::move(download));
}

Task<> S3Client::put_object(ObjectAddress address, std::string body) {
  co_await call(address, {.method = "PUT", .body = std::move(body)}, nullptr);
}

Task<> S3Client::delete_object(ObjectAddress address) {
  co_await call(address, {.method = "DELETE"}, nullptr);
}

}  // namespace millrace::aws
