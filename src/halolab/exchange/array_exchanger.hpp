#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "halolab/exchange/any_array.hpp"
#include "halolab/exchange/buffer.hpp"
#include "halolab/exchange/exchanger.hpp"
#include "halolab/exchange/size_predictor.hpp"
#include "halolab/exchange/stamp.hpp"

namespace halolab {

// Fills the halos of a caller's arrays, corners included. What all the arrays send to one side is
// packed into a bundle, so their number does not change the number of messages.
//
// Bundles of each size have an exchanger of their own, and ranks that chose different ones would
// wait for each other for ever. So all ranks begin with the size that their common past predicts,
// and stamp the bundles with what they were really given. If the prediction was right, that is the
// exchange. If not, it is a check of whether the neighbours agree, and only if they do is the real
// one waited for.
class ArrayExchanger {
 public:
  // Collective, as is destruction.
  ArrayExchanger(const mpi::Communicator& comm, Decomposition decomposition, int halo,
                 const ExchangeOptions& options);
  ~ArrayExchanger();

  // The first exchange with a new number of bytes a cell sets up its messages, and waits for all
  // ranks. If a neighbour gives other types, one of these calls throws, as does every later
  // `start`.
  void start(std::span<const AnyArray> arrays);
  bool progress();
  void finish();

 private:
  // The messages for one number of bytes a cell.
  struct Bundles {
    Field rows;
    PerSide<double*> outgoing;  // each at its stamp, which the cells follow
    PerSide<double*> incoming;
    Exchanger exchanger;
    Stamp stamp{};  // on the outgoing ones
  };
  enum class Way { out, in };

  void require_fit(const AnyArray& array, std::size_t number) const;
  Bundles& bundles_for(std::size_t cell_bytes);
  Bundles& add_bundles(std::size_t cell_bytes);
  void move_to_own_communicator();
  void require_usable() const;
  void start_check(Bundles& predicted, const Stamp& stamp);
  void finish_check();
  void put_stamp(Bundles& bundles, const Stamp& stamp) const;
  void check_stamps(const Bundles& bundles);
  void copy_arrays(Way way) const;
  template <class Word>
  void copy_array(Way way, const AnyArray& array, std::size_t bytes_before) const;

  const mpi::Communicator& comm_;
  std::unique_ptr<mpi::Communicator> own_comm_;  // see move_to_own_communicator
  Decomposition decomposition_;
  Box tile_;
  int halo_;
  ExchangeOptions options_;
  std::vector<Side> sides_;  // with a neighbour, which may be this tile
  std::map<std::size_t, Bundles> bundles_;
  SizePredictor predictor_;
  MessageBuffer stamps_;  // one for each of `sides_`, where the host and kernels both reach it
  std::optional<std::string> mismatch_;

  // Of the exchange under way.
  std::vector<AnyArray> arrays_;
  const Bundles* in_use_ = nullptr;
  std::optional<Exchanger::Pending> pending_;
  const Bundles* predicted_ = nullptr;
  std::optional<Exchanger::Pending> check_;  // of `predicted_`, if that was the wrong size
};

}  // namespace halolab
