#pragma once

#include <functional>
#include <memory>

#include "halolab/exchange/kept_communicators.hpp"
#include "halolab/field/spare_arrays.hpp"
#include "halolab/session/session.hpp"

namespace halolab {

// A library's session, which can be set up again with the memory and communicators of the last one.
class RenewableSession {
 public:
  struct Statement {
    Distribution distribution;
    Problem problem;  // without a source, it gets an unset one and an unset u
    SolverOptions options;
  };

  explicit RenewableSession(const mpi::Communicator& comm) : comm_(comm) {}

  // Collective. A refusal changes nothing. A failure of memory or MPI may leave no session, and the
  // owner then sets its old problem up again before it solves.
  void set_up(const std::function<Statement()>& read);

  bool is_set_up() const { return session_ != nullptr; }
  // Throws if there is none.
  Session& get() const;

 private:
  const mpi::Communicator& comm_;
  SpareArrays spares_;
  KeptCommunicators communicators_;
  std::unique_ptr<Session> session_;
};

}  // namespace halolab
