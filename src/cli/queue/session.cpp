#include "cli/queue/session.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "admin/operations.hpp"
#include "base/task_group.hpp"
#include "base/text.hpp"
#include "broker/broker.hpp"
#include "broker/store/data_folder.hpp"
#include "cli/connect.hpp"
#include "cli/pipeline_file.hpp"
#include "net/address.hpp"
#include "net/url.hpp"
#include "nodes/all.hpp"
#include "sqs/queue_address.hpp"

namespace millrace::cli {
namespace {

constexpr const char* default_endpoint = "http://127.0.0.1:9324";

Error misuse(std::string problem, std::string fix) {
  return {ErrorType::configuration, std::move(problem), std::move(fix)};
}

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::string value(trim(process_environment(name).value_or(""))); !value.empty()) return value;
  }
  return {};
}

bool names_aws(const QueueOptions& options) {
  return options.aws || !options.region.empty() || !options.profile.empty() || !options.role_arn.empty();
}

void check_one_place(const QueueOptions& options) {
  const bool embedded = options.local || !options.data.empty();
  if ((embedded && names_aws(options)) || (!options.data.empty() && !options.endpoint.empty())) {
    throw misuse("the options name two places for the queues", "Give --data or --local, or else AWS or an --endpoint.");
  }
  if (!options.connection.empty() && options.file.empty()) {
    throw misuse("--connection names a connection of a pipeline file, and there is none", "Add --file FILE.");
  }
}

/// Null for the embedded broker.
const engine::ConnectionDefinition* connection_in(const engine::Definition& file, const QueueOptions& options) {
  if (!file.local && !options.connection.empty() && file.find_connection(options.connection) == nullptr) {
    throw misuse(fmt::format("{} has no connection `{}`", options.file, options.connection),
                 "Name a key of its `connections`.");
  }
  return options.queue.empty() ? file.connection_for(options.connection)
                               : file.place(options.queue, options.connection).connection;
}

aws::ConnectionSettings overridden(aws::ConnectionSettings settings, const QueueOptions& options) {
  if (!options.endpoint.empty()) settings.endpoint = options.endpoint;
  if (!options.region.empty()) settings.region = options.region;
  if (!options.profile.empty()) settings.profile = options.profile;
  if (!options.role_arn.empty()) settings.role_arn = options.role_arn;
  return settings;
}

/// The endpoint that the options or the variables name; empty if there is none.
std::string named_endpoint(const QueueOptions& options, const sqs::QueueAddress& queue) {
  if (!options.endpoint.empty()) return options.endpoint;
  if (options.local) return {};
  if (queue.form == sqs::QueueAddress::Form::url && queue.region.empty()) {
    return net::to_string(net::parse_url(trim(options.queue)).origin);
  }
  return first_variable({"AWS_ENDPOINT_URL_SQS", "AWS_ENDPOINT_URL"});
}

}  // namespace

void QueueOptions::declare_queue(Command& command) {
  command.argument("QUEUE", queue, "A queue's name, URL or ARN, or with --file its key");
}

void QueueOptions::declare_common(Command& command) {
  command.flag("--json", json, "Write JSON, for scripts");
  command.option("--endpoint,--endpoint-url", "URL", endpoint, "A broker, or any service that speaks SQS");
  command.option("--data", "DIR", data, "The embedded broker's folder, whether or not a broker runs on it");
  command.flag("--local", local, "Use the broker at 127.0.0.1:9324, whatever AWS's variables or the file say");
  command.flag("--aws", aws, "Use Amazon SQS, as AWS's variables and files describe it");
  command.option("--region", "REGION", region, "Use Amazon SQS in this region");
  command.option("--profile", "NAME", profile, "Use Amazon SQS with this profile");
  command.option("--role-arn", "ARN", role_arn, "Use Amazon SQS in this role");
  command.option("--file", "FILE", file, "Use a pipeline file's queues and connections");
  command.option("--connection", "NAME", connection, "The file's connection for a queue that it does not list");
}

Session::Session(const QueueOptions& options) : options_(options), scripts_(loop_, script::Runner::Threads::pool) {
  check_one_place(options);
  if (!options.file.empty()) {
    file_ = load_and_report(options.file, {.types = nodes::all(), .local = options.local || !options.data.empty()});
    if (!file_) throw misuse(options.file + " has errors", "Correct them, or leave out --file.");
  }
  connect_to_target();
  if (client_ != nullptr) whereabouts_ = "at " + client_->endpoint_for(address_of(options.queue));
}

Session::~Session() = default;

void Session::connect_to_target() {
  if (!options_.data.empty()) return open_folder();
  const engine::ConnectionDefinition* connection = file_ ? connection_in(*file_, options_) : nullptr;
  const sqs::QueueAddress queue = sqs::parse_queue_address(options_.queue).value_or(sqs::QueueAddress{});
  const bool variables_name_aws =
      !first_variable({"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_DEFAULT_PROFILE"}).empty();
  // A file says where its queues are, whatever the variables say.
  const std::string endpoint = file_ ? options_.endpoint : named_endpoint(options_, queue);
  const bool implies_aws = !file_ && !options_.local && (variables_name_aws || !queue.region.empty());

  if (connection == nullptr && !endpoint.empty()) return connect_to_endpoint(endpoint);
  if (connection == nullptr && !names_aws(options_) && !implies_aws) {
    at_default_endpoint_ = true;
    return connect_to_endpoint(default_endpoint);
  }
  aws::ConnectionSettings settings;
  if (connection != nullptr) settings = *connection;
  api_ = client_ = connect(loop_, overridden(settings, options_));
}

void Session::open_folder() {
  if (const std::optional<std::string> url = broker::running_broker_url(options_.data)) {
    return connect_to_endpoint(*url);
  }
  if (!options_.create && !std::filesystem::exists(std::filesystem::path(options_.data) / broker::store_file)) {
    throw misuse(options_.data + " is not a broker's data folder", "Give the folder that `run` or `broker` was given.");
  }
  const auto opened = std::make_shared<broker::Broker>(loop_, broker::BrokerOptions{.data_folder = options_.data});
  const admin::Subject subject{loop_, [broker = opened.get()] { return broker; }, [] { return std::string(); }};
  operations_ =
      std::make_unique<admin::Operations>(loop_, subject, admin::OperationsOptions{.data_folder = options_.data});
  operations_->explain_failures_to(*opened);
  inspector_ = admin::Inspector::of(*opened);
  api_ = opened;
  whereabouts_ = "in the folder " + options_.data;
}

void Session::connect_to_endpoint(const std::string& endpoint) {
  aws::ConnectionSettings settings = overridden({}, options_);
  settings.endpoint = endpoint;
  if (!endpoint.contains("://")) {
    const bool plain = net::is_loopback(net::parse_url("http://" + endpoint).origin.host);
    settings.endpoint = (plain ? "http://" : "https://") + endpoint;
  }
  // A local broker takes any keys, so there is no call to go looking for real ones.
  const bool is_local = !options_.data.empty() || net::is_loopback(net::parse_url(settings.endpoint).origin.host);
  if (is_local && settings.profile.empty() && first_variable({"AWS_ACCESS_KEY_ID"}).empty()) {
    settings.access_key_id = settings.secret_access_key = "local";
  }
  api_ = client_ = connect(loop_, settings);
}

ExitStatus Session::run(Task<ExitStatus> work) {
  try {
    return block_on(loop_, std::move(work));
  } catch (Error& error) {
    if (error.type == ErrorType::network && at_default_endpoint_) {
      error.solution = "Start `millrace broker`, or say where the queues are: --data DIR, --endpoint URL or --region.";
    }
    throw;
  }
}

std::string Session::address_of(const std::string& queue) const {
  if (!file_ || queue.empty()) return std::string(trim(queue));
  const engine::Placement placement = file_->place(queue, options_.connection);
  if (placement.connection != connection_in(*file_, options_)) {
    throw misuse(fmt::format("the queues {} and {} are on different connections", options_.queue, queue),
                 "Use `millrace queue dump --delete` and `millrace queue load`.");
  }
  return placement.address;
}

Task<std::string> Session::url_of(std::string queue, bool create) {
  const std::string address = address_of(queue);
  const std::optional<sqs::QueueAddress> parsed = sqs::parse_queue_address(address);
  if (!parsed) {
    throw misuse(fmt::format("`{}` is not a queue's name, URL or ARN", queue),
                 "A name has up to 80 letters, digits, hyphens and underscores, and may end in .fifo.");
  }
  const std::string asked = client_ != nullptr ? address : parsed->name;
  Result<std::string> url = co_await attempt(api_->get_queue_url(asked));
  if (url.ok() || url.error().type != ErrorType::queue_not_found) co_return url.value();
  if (create) {
    sqs::CreateQueueRequest request{.name = parsed->name};
    if (parsed->is_fifo()) request.attributes["FifoQueue"] = "true";
    co_return co_await api_->create_queue(request);
  }
  std::string advice = co_await advice_on_missing(parsed->name);
  throw Error(ErrorType::queue_not_found, fmt::format("there is no queue {} {}", parsed->name, whereabouts_), advice);
}

Task<std::string> Session::advice_on_missing(std::string name) {
  Result<sqs::QueuePage> page = co_await attempt(api_->list_queues({}));
  std::vector<std::string> names;
  if (page.ok()) std::ranges::transform(page.value().queue_urls, std::back_inserter(names), queue_name);
  const std::vector<std::string_view> known(names.begin(), names.end());
  const std::string as_fifo = name + ".fifo";
  const std::optional<std::string_view> nearest =
      std::ranges::count(known, as_fifo) > 0 ? as_fifo : nearest_name(name, known);
  if (nearest) co_return fmt::format("Did you mean {}?", *nearest);
  co_return "`millrace queue list` shows those that there are; `send --create` and `load --create` make one.";
}

Task<admin::QueueAccess> Session::open() {
  const std::string url = co_await url_of(options_.queue, options_.create);
  if (client_ != nullptr) inspector_ = co_await admin::Inspector::behind(*client_, url);
  co_return admin::QueueAccess{loop_, *api_, inspector_.get(), url};
}

Task<std::vector<std::string>> Session::list(std::string prefix) {
  std::vector<std::string> urls;
  sqs::ListQueuesRequest request{.prefix = std::move(prefix), .max_results = 1000};
  do {
    sqs::QueuePage page = co_await api_->list_queues(request);
    urls.insert(urls.end(), page.queue_urls.begin(), page.queue_urls.end());
    request.next_token = std::move(page.next_token);
  } while (request.next_token);
  std::ranges::sort(urls);
  co_return urls;
}

std::string queue_name(std::string_view url) {
  return sqs::parse_queue_address(url).value_or(sqs::QueueAddress{.name = std::string(url)}).name;
}

void require_range(std::string_view option, std::int64_t number, std::int64_t lowest, std::int64_t highest) {
  if (number >= lowest && number <= highest) return;
  throw misuse(fmt::format("{} is {}", option, number), fmt::format("Give a number from {} to {}.", lowest, highest));
}

int whole_seconds(std::string_view option, Duration duration, Duration longest) {
  if (duration >= 0s && duration <= longest) return static_cast<int>(std::chrono::ceil<Seconds>(duration).count());
  throw misuse(fmt::format("{} is {}", option, format_duration(duration)),
               fmt::format("SQS allows at most {}.", format_duration(longest)));
}

void add_queue(Command& root) {
  Command queue = root.subcommand("queue", "Look into queues and move messages, on the embedded broker or on AWS");
  add_overview_commands(queue);
  add_sending_commands(queue);
  add_receive_command(queue);
  add_sweeping_commands(queue);
  add_purge_command(queue);
}

}  // namespace millrace::cli
