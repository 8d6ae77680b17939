#include <gtest/gtest.h>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "simulation/simulation.hpp"

namespace millrace::simulation {
namespace {

/// SEEDS=1-100000 runs more of them, and SEEDS=4711 replays one.
TEST(Simulation, ThePromisesHold) {
  const std::string seeds = process_environment("SEEDS").value_or("1-300");
  const std::vector<std::string_view> range = split(seeds, '-');
  const auto last = parse_number<std::uint64_t>(range.back()).value();
  for (auto seed = parse_number<std::uint64_t>(range.front()).value(); seed <= last; ++seed) {
    const Verdict verdict = simulate(seed);
    for (const auto& [promise, breach] : verdict.breaches) {
      ADD_FAILURE() << "SEEDS=" << seed << " breaks promise " << promise << ": " << breach
                    << (range.size() == 1 ? verdict.story : "");
    }
  }
}

TEST(Simulation, ASeedReplaysExactly) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) EXPECT_EQ(simulate(seed).story, simulate(seed).story);
  EXPECT_NE(simulate(1).story, simulate(2).story);
}

TEST(Simulation, CatchesEachPlantedFault) {
  using enum Plant;
  for (const auto& [plant, promise] : {std::pair{deletes_on_receipt, 1},
                                       {takes_a_failed_send_for_confirmed, 1},
                                       {never_renews, 2},
                                       {reorders, 3},
                                       {makes_up_dedup_ids, 3},
                                       {polls_eagerly, 4},
                                       {overfills_batches, 5},
                                       {never_hands_back, 6},
                                       {logs_bodies, 7}}) {
    std::uint64_t seed = 1;
    while (seed <= 300 && !simulate(seed, plant).breaches.contains(promise)) ++seed;
    EXPECT_LE(seed, 300) << "plant " << static_cast<int>(plant) << " went unnoticed";
  }
}

}  // namespace
}  // namespace millrace::simulation
