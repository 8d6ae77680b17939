#include "admin/watch/exposition.hpp"

#include <limits>

#include <prometheus/text_serializer.h>

namespace millrace::admin {

prometheus::ClientMetric& Exposition::sample_of(std::string_view name, std::string_view help,
                                                prometheus::MetricType type) {
  const auto known = std::ranges::find(families_, name, &prometheus::MetricFamily::name);
  if (known != families_.end()) return known->metric.emplace_back();
  families_.push_back({.name = std::string(name), .help = std::string(help), .type = type});
  return families_.back().metric.emplace_back();
}

void Exposition::add(std::string_view name, std::string_view help, Labels labels, const Histogram& durations) {
  prometheus::ClientMetric& sample = sample_of(name, help, prometheus::MetricType::Histogram);
  sample.label = std::move(labels);
  sample.histogram = {.sample_count = durations.count, .sample_sum = durations.total_seconds};
  std::uint64_t so_far = 0;
  for (std::size_t index = 0; index < Histogram::bounds.size(); ++index) {
    so_far += durations.buckets[index];
    sample.histogram.bucket.push_back({so_far, to_seconds(Histogram::bounds[index])});
  }
  sample.histogram.bucket.push_back({durations.count, std::numeric_limits<double>::infinity()});
}

void Exposition::add_each(std::string_view name, std::string_view help, const Labels& labels, std::string_view by,
                          std::initializer_list<std::pair<std::string_view, std::uint64_t>> values) {
  for (const auto& [label, value] : values) {
    Labels all = labels;
    all.push_back({std::string(by), std::string(label)});
    add(name, help, std::move(all), value);
  }
}

std::string Exposition::text() const {
  return prometheus::TextSerializer().Serialize(families_);
}

}  // namespace millrace::admin
