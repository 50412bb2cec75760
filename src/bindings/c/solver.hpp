#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "halolab/field/floating_point.hpp"
#include "halolab/from_input/build_problem.hpp"
#include "halolab/session/renewable_session.hpp"
#include "input.hpp"
#include "report.hpp"

namespace halolab::bindings {

// The program's way from an input to an answer, for any number of sources. What is not const is
// collective.
class Solver {
 public:
  explicit Solver(const Input& input);

  void update(const Input& changes);
  const Report& solve(const halolab_array* f, const halolab_array* guess, const halolab_array* u);
  void write_fluxes(const halolab_array* x, const halolab_array* y);

  void evaluate(const std::string& expression, const halolab_array* values) const;
  std::vector<std::int16_t> region_numbers() const;
  // Collective. The tiles that the solver would have with that input.
  Decomposition tiles_under(const Input& input, const Config& config) const;
  const Report& report() const;
  void require_idle() const;
  const Input& input() const { return input_; }
  const Config& config() const { return config_; }
  const mpi::Communicator& comm() const { return input_.comm(); }
  Box tile() const { return tiles_->tile(comm().rank()); }

  std::function<bool()> stop = [] { return false; };

 private:
  void set_up(const Input& input);
  void change_forcing(const Input& input);
  void load(const GivenArrays& given);
  bool calls_for_stop(DefaultFloatingPoint& arithmetic) const;

  Input input_;
  Config config_;
  std::optional<Decomposition> tiles_;  // from the first set-up on
  RenewableSession session_;
  std::optional<Report> report_;
};

}  // namespace halolab::bindings
