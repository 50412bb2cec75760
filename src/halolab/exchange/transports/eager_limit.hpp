#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "halolab/exchange/message.hpp"
#include "halolab/mpi/communicator.hpp"

// MPI may buffer a standard send or not, as it likes. An imposed eager limit takes that choice.
namespace halolab {

enum class SendMode { standard, synchronous, buffered };

// What a standard send becomes on each link. Throws if a message is too long to be buffered.
PerSide<SendMode> standard_sends(const Links& links, std::optional<std::int64_t> eager_limit);

// The most that `BufferedSends` holds under this limit.
std::int64_t bytes_of_buffered_sends(const Links& links, std::int64_t eager_limit);

// Sends that are complete at once, because a copy travels in their place. MPI_Bsend would need one
// buffer for the whole process, of a size that is known before the first exchange.
class BufferedSends {
 public:
  explicit BufferedSends(const mpi::Communicator& comm) : comm_(comm) {}
  BufferedSends(const BufferedSends&) = delete;
  BufferedSends& operator=(const BufferedSends&) = delete;
  // Waits for the last copies, whose receivers have all begun that exchange.
  ~BufferedSends();

  // At most once a link in an exchange.
  void send(const Message& message, const Link& to);

 private:
  struct Copy {
    std::vector<std::byte> bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void await(Copy& copy) const;

  const mpi::Communicator& comm_;
  // Two are enough. The last exchange ended with a message from the peer, which had therefore
  // received that of the exchange before.
  PerSide<std::array<Copy, 2>> copies_;
};

}  // namespace halolab
