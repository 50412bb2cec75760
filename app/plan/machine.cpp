#include "plan/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "halolab/error.hpp"

namespace halolab::app {
namespace {

// A report of `halolab bench`, which a person may have edited.
class BenchReport {
 public:
  explicit BenchReport(const std::filesystem::path& path) : name_(path.string()) {
    std::ifstream file(path);
    if (!file || std::filesystem::is_directory(path)) refuse("cannot read this file");
    json_ = nlohmann::json::parse(file, nullptr, /*allow_exceptions=*/false);
    if (!json_.is_object() || (!is_of("exchange") && !is_of("memory"))) {
      refuse("this is not a report of `halolab bench exchange --json FILE`, or of `bench memory`");
    }
    if (json_["format_version"] > 1) refuse("a newer halolab wrote this report");
  }

  bool is_of(const char* benchmark) { return json_["benchmark"] == benchmark; }

  void tell_networks(Machine& machine) {
    const Network worst = network_in(json_);
    machine.worst_network = worst;
    machine.eager_limit = {static_cast<std::int64_t>(std::min(figure(json_, "eager_limit"), 1e18)),
                           origin()};
    if (json_["links"].empty()) machine.off_node = {worst, origin()};
    for (nlohmann::json& link : json_["links"]) {
      const Network network = network_in(link);
      (link["where"] == "on-node" ? machine.on_node : machine.off_node) = {network, origin()};
    }
    if (machine.off_node.assumed()) machine.ranks_measured = ranks();
  }

  // Rows several cells deep are always packed, so that the modes differ only in how they send.
  void tell_mode_times(Machine& machine) {
    ModeTimes times;
    for (nlohmann::json& row : json_["results"]) {
      const bool is_packed_row = row.is_object() && row["direction"] == "rows" &&
                                 row["halo"] == ModeTimes::halo && row["packing"] != "datatype";
      if (!is_packed_row || !row["mode"].is_string() || !row["seconds"].is_object()) continue;
      if (row["seconds"]["noisy"] != false) continue;
      const auto edge = static_cast<int>(std::clamp(figure(row, "edge"), 1.0, 1e9));
      times.seconds[row["mode"].get<std::string>()].emplace(edge,
                                                            positive(row["seconds"], "median"));
    }
    if (times.seconds.size() < 2) return;
    times.ranks = ranks();
    times.nodes = std::min(hosts(), times.ranks);
    (times.nodes > 1 ? machine.modes_on_several_nodes : machine.modes_on_one_node) = {times,
                                                                                      origin()};
  }

  void tell_cell_costs(Machine& machine) {
    std::vector<double> seconds;  // with a halo of 1, and then with a wide one
    for (nlohmann::json& row : json_["results"]) {
      if (row.is_object() && row["kernel"] == "jacobi")
        seconds.push_back(ranks() / positive(row, "cells_per_second"));
    }
    if (seconds.empty()) refuse("it has no times of Jacobi");
    machine.cells = {{seconds.back(), seconds.front()}, origin()};
  }

  void tell_doubts(Machine& machine) {
    if (json_["quick"] == true) {
      machine.doubts.push_back(name_ +
                               " was made with --quick, which is a check and not a measurement");
    } else if (json_["poor_fit"] == true || json_["noisy"] == true) {
      machine.doubts.push_back(name_ + " says that its latency and bandwidth are rough figures");
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(Fault::input, fmt::format("{}: {}", name_, why));
  }
  std::string origin() const { return "measured in " + name_; }
  int ranks() { return static_cast<int>(std::clamp(positive(json_, "ranks"), 1.0, 1e9)); }
  int hosts() {
    std::set<nlohmann::json> names;
    for (nlohmann::json& row : json_["placement"]) {
      if (row.is_object()) names.insert(row["host"]);
    }
    return std::max(static_cast<int>(names.size()), 1);
  }

  double figure(const nlohmann::json& keys, const char* key) const {
    if (!keys.contains(key) || !keys[key].is_number() || keys[key] < 0) {
      refuse(fmt::format("it has no {}; run the benchmark on two ranks or more", key));
    }
    return keys[key].get<double>();
  }
  double positive(const nlohmann::json& keys, const char* key) const {
    if (figure(keys, key) == 0) refuse(fmt::format("its {} is zero", key));
    return figure(keys, key);
  }
  Network network_in(const nlohmann::json& keys) const {
    return {figure(keys, "latency"), positive(keys, "bandwidth")};
  }

  std::string name_;
  nlohmann::json json_;
};

}  // namespace

void Machine::learn_from(const std::filesystem::path& report) {
  BenchReport bench(report);
  if (bench.is_of("exchange")) {
    bench.tell_networks(*this);
    bench.tell_mode_times(*this);
  } else {
    bench.tell_cell_costs(*this);
  }
  bench.tell_doubts(*this);
}

}  // namespace halolab::app
