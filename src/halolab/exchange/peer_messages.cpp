#include "halolab/exchange/peer_messages.hpp"

#include <algorithm>
#include <utility>

#include "halolab/field/for_each_cell.hpp"
#include "halolab/mpi/abandon.hpp"

namespace halolab {
namespace {

constexpr int peer_message_tag = 1000;  // above those of halo exchanges

}  // namespace

PeerMessages::PeerMessages(const mpi::Communicator& comm, std::vector<Message> messages)
    : comm_(comm), messages_(std::move(messages)), requests_(messages_.size(), MPI_REQUEST_NULL) {
  for (const Message& message : messages_) offsets_.push_back(offsets_.back() + message.size);
  buffer_ = MessageBuffer(offsets_.back() * sizeof(double), /*beside_fields=*/false);
}

// An error may have left messages under way, and their memory must stay.
PeerMessages::~PeerMessages() {
  const auto is_open = [](MPI_Request request) { return request != MPI_REQUEST_NULL; };
  if (std::any_of(requests_.begin(), requests_.end(), is_open)) mpi::abandon(buffer_);
}

void PeerMessages::start_sending() {
  if (!empty()) finish_kernels();
  for (std::size_t n = 0; n < messages_.size(); ++n) {
    const auto [peer, size] = messages_[n];
    const mpi::InCall in_call("MPI_Isend", peer);
    mpi::check(MPI_Isend(data(n), static_cast<int>(size), MPI_DOUBLE, peer, peer_message_tag,
                         comm_.get(), &requests_[n]));
  }
}

void PeerMessages::start_receiving() {
  if (!empty()) finish_kernels();
  for (std::size_t n = 0; n < messages_.size(); ++n) {
    const auto [peer, size] = messages_[n];
    const mpi::InCall in_call("MPI_Irecv", peer);
    mpi::check(MPI_Irecv(data(n), static_cast<int>(size), MPI_DOUBLE, peer, peer_message_tag,
                         comm_.get(), &requests_[n]));
  }
}

void PeerMessages::wait() {
  if (empty()) return;
  const Timeline::Scope scope(comm_.timeline(), Activity::wait);
  comm_.wait_all(requests_);
}

}  // namespace halolab
