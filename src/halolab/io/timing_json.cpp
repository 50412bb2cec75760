#include "halolab/io/timing_json.hpp"

#include <nlohmann/json.hpp>

namespace halolab {

void to_json(nlohmann::ordered_json& json, const Estimate& estimate) {
  json = {{"median", estimate.median},
          {"low", estimate.low},
          {"high", estimate.high},
          {"samples", estimate.samples},
          {"noisy", estimate.noisy()}};
}

void to_json(nlohmann::ordered_json& json, const CpuTime& time) {
  json = {{"user", time.user}, {"system", time.system}};
}

namespace mpi {

void to_json(nlohmann::ordered_json& json, const RankSeconds& seconds) {
  json = {{"slowest", seconds.slowest}, {"min", seconds.min}, {"mean", seconds.mean}};
}

void to_json(nlohmann::ordered_json& json, const Timing& timing) {
  json = timing.slowest;
  json["rank_min"] = timing.min;
  json["rank_mean"] = timing.mean;
}

void to_json(nlohmann::ordered_json& json, const RankPlacement& placement) {
  json = {{"rank", placement.rank}, {"host", placement.host}};
  for (const auto& cpus : placement.threads) json["thread_cpus"].push_back(cpu_list(cpus));
}

}  // namespace mpi
}  // namespace halolab
