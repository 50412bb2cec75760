#pragma once

#include <memory>
#include <span>

#include "halolab/exchange/copies.hpp"
#include "halolab/exchange/layout.hpp"
#include "halolab/exchange/links.hpp"
#include "halolab/exchange/stamp.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

// Moves spans of bytes between neighbouring tiles, in any mode. It serves any arrays that have the
// layouts it was made with, in one message a link. FieldExchanger, ArrayExchanger and ListExchanger
// only say where their bytes lie.
class Exchanger {
 public:
  // Collective, as is destruction. Ranks without a tile take part in these two and nothing else.
  // The layouts' patches must add up to the pattern's payload.
  Exchanger(const mpi::Communicator& comm, const Pattern& pattern, std::span<const Layout> layouts,
            const ExchangeOptions& options);
  Exchanger(Exchanger&&) noexcept;
  Exchanger& operator=(Exchanger&&) noexcept;
  // If messages are still under way, it leaks their memory, which MPI may yet touch.
  ~Exchanger();

  // One exchange at a time. Unless the mode overlaps, the messages have arrived when this returns.
  void start(std::span<const Rows> arrays, Lending lending = Lending::allowed);
  // The same with messages that hold only a stamp. The pattern must have room for one.
  void start(const Stamp& stamp);
  // Lets MPI work, which it does only inside its calls. True once `finish` would not wait.
  bool progress();
  void finish();
  // In place of `finish`, it waits for the messages and touches no array. A second phase then sends
  // the stamp.
  void drop(const Stamp& stamp);

  // Whether the mode wants the caller to compute between start and finish.
  bool overlaps() const;
  bool has_messages_under_way() const;
  const Links& links() const;
  // The latest that came along this link, once the kernels of `finish` are done.
  Stamp stamp_from(const Link& link) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace halolab
