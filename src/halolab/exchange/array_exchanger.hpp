#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "halolab/exchange/any_array.hpp"
#include "halolab/exchange/exchanger.hpp"
#include "halolab/exchange/predictor.hpp"

namespace halolab {

// Fills the halos of a caller's arrays, corners included, in as many messages as one array takes.
//
// Each kind of list of arrays has an exchanger of its own, and ranks that chose different ones
// would wait for each other for ever. So all ranks begin with the kind that their common past
// predicts. A rank that was given just that sends its cells, and nothing more. Any other sends a
// stamp of what it was given, and waits for its real exchange only if its neighbours' stamps agree.
class ArrayExchanger {
 public:
  // Collective, as is destruction.
  ArrayExchanger(const mpi::Communicator& comm, Decomposition decomposition, const Halo& halo,
                 const ExchangeOptions& options);
  ~ArrayExchanger();

  // The first exchange of a kind sets up its messages, and waits for all ranks. If a neighbour
  // gives another kind, one of these calls throws, as does every later exchange.
  void exchange(std::span<const AnyArray> arrays);
  void start(std::span<const AnyArray> arrays);
  bool progress();
  void finish();

 private:
  struct Kind {
    std::vector<ArrayShape> shapes;
    Signature signature;
    Exchanger exchanger;
  };
  enum class Patience { returns_early, may_wait };

  void begin(std::span<const AnyArray> arrays, Patience patience);
  bool is_of_kind(std::span<const AnyArray> arrays, const Kind& kind) const;
  std::vector<ArrayShape> shapes_of(std::span<const AnyArray> arrays) const;
  std::size_t first_kind(std::span<const AnyArray> arrays);
  std::size_t other_kind(std::span<const AnyArray> arrays, Patience patience);
  std::size_t add_kind(std::vector<ArrayShape> shapes);
  Exchanger exchanger_for(std::span<const ArrayShape> shapes) const;
  void move_to_own_communicator();
  void keep_to_own_line();
  const mpi::Communicator& peers() const { return own_comm_ ? *own_comm_ : comm_; }
  void start_stamps(const Signature& given);
  void finish_stamps();
  void compare_with_neighbours(const Kind& sent_as);
  void require_agreement() const;
  void require_usable() const;

  const mpi::Communicator& comm_;
  std::unique_ptr<mpi::Communicator> own_comm_;
  Decomposition whole_;
  Decomposition tiles_of_peers_;
  Box tile_;
  Halo halo_;
  ExchangeOptions options_;
  std::vector<Kind> kinds_;  // numbered as they first occurred
  Predictor predictor_;
  std::uint64_t exchanges_ = 0;
  std::optional<std::string> mismatch_;

  // Of the exchange under way.
  std::size_t predicted_ = 0;
  Signature given_;
  bool stamps_travel_ = false;
  Kind* in_use_ = nullptr;
  std::vector<Rows> rows_;
  std::vector<std::shared_ptr<const void>> owners_;
};

}  // namespace halolab
