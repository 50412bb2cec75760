#include "job/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

namespace halolab::app {
namespace {

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Open MPI's mpiexec starts rank 0 outside the step, so each rank is asked where it is. MPICH's
// gives all ranks the same answer, but starts them in one step.
std::string nodes_with_ranks(const mpi::Communicator* comm) {
  if (comm != nullptr) {
    std::vector<std::string> names = comm->gather(environment_variable("SLURMD_NODENAME"));
    std::erase(names, "");
    if (std::set(names.begin(), names.end()).size() > 1) return host_list(names);
  }
  for (const char* name : {"SLURM_STEP_NODELIST", "SLURMD_NODENAME", "SLURM_JOB_NODELIST"}) {
    if (std::string nodes = environment_variable(name); !nodes.empty()) return nodes;
  }
  return {};
}

// As in "08-10,12".
std::string number_ranges(const std::set<long>& numbers, std::size_t digits) {
  std::string text;
  for (const long number : numbers) {
    const bool continues = numbers.contains(number - 1);
    if (continues && numbers.contains(number + 1)) continue;
    text += fmt::format("{}{:0{}}", continues ? '-' : ',', number, digits);
  }
  return text.substr(1);
}

}  // namespace

std::string host_list(const std::vector<std::string>& names) {
  constexpr std::size_t most_digits = 9;
  std::map<std::pair<std::string, std::size_t>, std::set<long>> by_stem_and_digits;
  for (const std::string& name : names) {
    const std::size_t digits =
        std::min(name.size() - (name.find_last_not_of("0123456789") + 1), most_digits);
    const std::size_t stem = name.size() - digits;
    by_stem_and_digits[{name.substr(0, stem), digits}].insert(
        digits == 0 ? 0 : std::stol(name.substr(stem)));
  }
  std::vector<std::string> groups;
  for (const auto& [kind, numbers] : by_stem_and_digits) {
    const auto& [stem, digits] = kind;
    const std::string ranges = digits == 0 ? "" : number_ranges(numbers, digits);
    groups.push_back(numbers.size() == 1 ? stem + ranges : fmt::format("{}[{}]", stem, ranges));
  }
  return fmt::format("{}", fmt::join(groups, ","));
}

Json slurm_json(const mpi::Communicator* comm) {
  const std::string nodes = nodes_with_ranks(comm);
  const std::string job = environment_variable("SLURM_JOB_ID");
  if (job.empty()) return nullptr;
  return {{"job_id", job}, {"nodes", nodes}};
}

}  // namespace halolab::app
