#include "halolab/exchange/deadlock/mailbox.hpp"

#include <utility>

#include "halolab/mpi/abandon.hpp"

namespace halolab {

Mailbox::Mailbox(const mpi::Communicator& comm) : comm_(comm) {
  const mpi::InCall in_call("MPI_Comm_idup");
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(MPI_Comm_idup(comm.get(), post_.out(), &request));
  comm.wait(request);
}

// Probes are left only when an error has cut the job short. MPI may yet read them.
Mailbox::~Mailbox() {
  if (!sent_.empty()) mpi::abandon(sent_);
}

// The send is synchronous so that its completion means receipt.
void Mailbox::send(int rank, Probe probe) {
  Sent& sent = sent_.emplace_back(Sent{std::move(probe)});
  const auto& waits = sent.probe.waits;
  mpi::check(MPI_Issend(waits.data(), static_cast<int>(waits.size() * sizeof(NumberedWait)),
                        MPI_BYTE, rank, static_cast<int>(sent.probe.kind), post_.get(),
                        &sent.request));
}

std::optional<Probe> Mailbox::receive() {
  int arrived = 0;
  MPI_Status status;
  mpi::check(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, post_.get(), &arrived, &status));
  if (arrived == 0) return std::nullopt;
  int bytes = 0;
  mpi::check(MPI_Get_count(&status, MPI_BYTE, &bytes));
  Probe probe{static_cast<Probe::Kind>(status.MPI_TAG),
              std::vector<NumberedWait>(bytes / sizeof(NumberedWait))};
  mpi::check(MPI_Recv(probe.waits.data(), bytes, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG,
                      post_.get(), MPI_STATUS_IGNORE));
  return probe;
}

bool Mailbox::delivered() {
  sent_.remove_if([](Sent& sent) { return mpi::test(sent.request); });
  return sent_.empty();
}

// A rank enters the barrier once its own probes have arrived, so none is left when it completes.
void Mailbox::drain(const std::function<void(const Probe&)>& read) {
  const auto read_until = [&](const auto& done) {
    comm_.poll_until([&] {
      while (const auto probe = receive()) read(*probe);
      return done();
    });
  };
  read_until([&] { return delivered(); });
  const mpi::InCall in_call("MPI_Ibarrier");
  MPI_Request barrier = MPI_REQUEST_NULL;
  mpi::check(MPI_Ibarrier(post_.get(), &barrier));
  read_until([&] { return mpi::test(barrier); });
}

}  // namespace halolab
