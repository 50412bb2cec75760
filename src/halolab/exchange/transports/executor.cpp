#include <array>
#include <span>

#include "halolab/exchange/deadlock/watch.hpp"
#include "halolab/exchange/schedule.hpp"
#include "halolab/exchange/transport.hpp"
#include "halolab/exchange/transports/actions.hpp"
#include "halolab/exchange/transports/eager_limit.hpp"
#include "halolab/exchange/transports/persistent.hpp"

namespace halolab {
namespace {

mpi::InCall noted(Call call, int peer = MPI_PROC_NULL) {
  static constexpr auto all_names = names(Call{});
  return mpi::InCall(all_names[static_cast<std::size_t>(call)], peer);
}

class Executor final : public Transport {
 public:
  Executor(const mpi::Communicator& comm, const Links& links, const ExchangeOptions& options)
      : comm_(comm),
        links_(links),
        actions_(options.mode, links_),
        standard_sends_(standard_sends(links_, options.eager_limit)),
        buffered_(comm),
        watch_(options.watch) {
    if (watch_ == nullptr) return;
    for (const Link& link : links_) tallies_[link.side] = &watch_->tally(link);
    // A safe mode that blocks for long has a slow neighbour, and is left in peace.
    guarded_ = !is_safe(options.mode) && watch_->start_watchdog();
  }

  void start(const Messages& messages, DelayLine& delays) override {
    messages_ = &messages;
    delays_ = &delays;
    perform(actions_.before_compute);
  }

  void finish() override {
    perform(actions_.after_compute);
    if (open_ == 0) return;
    // Waits were skipped to undo a deadlock. All is posted by now, so this one ends.
    comm_.wait_all({requests_.data(), open_});
    open_ = 0;
  }

  // It starts no message, so the pattern stays as it was written.
  bool progress() override {
    int done = 1;
    const mpi::InCall in_call("MPI_Testall");
    if (open_ > 0) {
      mpi::check(
          MPI_Testall(static_cast<int>(open_), requests_.data(), &done, MPI_STATUSES_IGNORE));
    }
    if (done != 0) open_ = 0;
    return done != 0 && !actions_.posts_after_compute;
  }

 private:
  // The message behind an open request.
  struct Transfer {
    const Link* link = nullptr;
    Role role = Role::sender;
    bool is_synchronous = false;  // by the mode's own call
  };
  // A send's or a receive's arguments; by default, those of one that does nothing.
  struct Envelope {
    Message message;
    int peer = MPI_PROC_NULL;
    int tag = 0;
  };

  void perform(std::span<const Action> actions) {
    for (const auto& [call, activity, to, from] : actions) {
      const Timeline::Scope scope(comm_.timeline(), activity);
      if (to != nullptr) delays_->depart(*to);
      if (is_blocking(call)) {
        transfer_and_wait(call, to, from);
      } else if (from != nullptr) {
        post_receive(*from);
      } else if (to != nullptr) {
        post_send(*to, is_synchronous(call));
      } else {
        call == Call::start_all ? start_all() : await(call, 0);
      }
    }
  }

  void transfer_and_wait(Call call, const Link* to, const Link* from) {
    const bool is_imposed = to != nullptr && standard_sends_[to->side] != SendMode::standard;
    if (comm_.waiting() == mpi::Waiting::block && !is_imposed) {
      call_blocking(call, to, from);
      if (from != nullptr) delays_->await(*from);
      return;
    }
    const std::size_t first = open_;
    if (from != nullptr) post_receive(*from);
    if (to != nullptr) post_send(*to, is_synchronous(call));
    await(call, first);
  }

  Envelope sending(const Link* to) const {
    return to != nullptr ? Envelope{messages_->out[to->side], to->peer, to->send_tag()}
                         : Envelope{};
  }
  Envelope receiving(const Link* from) const {
    if (from == nullptr) return {};
    return {messages_->in[from->side], from->peer, from->receive_tag()};
  }

  void call_blocking(Call call, const Link* to, const Link* from) {
    guard(call, to != nullptr ? Transfer{to, Role::sender} : Transfer{from, Role::receiver});
    const auto [out, target, out_tag] = sending(to);
    const auto [in, source, in_tag] = receiving(from);
    const auto in_call = noted(call, from != nullptr ? source : target);
    if (call == Call::sendrecv) {
      mpi::check(MPI_Sendrecv(out.data, out.count, out.type, target, out_tag, in.data, in.count,
                              in.type, source, in_tag, comm_.get(), MPI_STATUS_IGNORE));
    } else if (call == Call::recv) {
      mpi::check(
          MPI_Recv(in.data, in.count, in.type, source, in_tag, comm_.get(), MPI_STATUS_IGNORE));
    } else {
      const auto send = call == Call::ssend ? MPI_Ssend : MPI_Send;
      mpi::check(send(out.data, out.count, out.type, target, out_tag, comm_.get()));
    }
  }

  void post_receive(const Link& from) {
    const Message& in = messages_->in[from.side];
    const auto in_call = noted(Call::irecv, from.peer);
    mpi::check(MPI_Irecv(in.data, in.count, in.type, from.peer, from.receive_tag(), comm_.get(),
                         &open({&from, Role::receiver})));
  }

  void post_send(const Link& to, bool synchronous) {
    const SendMode mode = synchronous ? SendMode::synchronous : standard_sends_[to.side];
    if (mode == SendMode::buffered) return send_buffered(to);
    const Message& out = messages_->out[to.side];
    const auto send = mode == SendMode::synchronous ? MPI_Issend : MPI_Isend;
    const auto in_call = noted(mode == SendMode::synchronous ? Call::issend : Call::isend, to.peer);
    mpi::check(send(out.data, out.count, out.type, to.peer, to.send_tag(), comm_.get(),
                    &open({&to, Role::sender, synchronous})));
  }

  void send_buffered(const Link& to) {
    count_posted(to, Role::sender);
    buffered_.send(messages_->out[to.side], to);
  }

  void start_all() {
    delays_->depart_all();
    const auto requests = persistent_.get(comm_.get(), links_, *messages_, standard_sends_);
    const auto in_call = noted(Call::start_all);
    mpi::check(MPI_Startall(static_cast<int>(requests.size()), requests.data()));
    auto request = requests.begin();
    for (const Link& link : links_) open({&link, Role::receiver}) = *request++;
    for (const Link& link : links_) {
      if (standard_sends_[link.side] == SendMode::buffered) {
        send_buffered(link);
      } else {
        open({&link, Role::sender}) = *request++;
      }
    }
  }

  void count_posted(const Link& link, Role role) {
    if (watch_ != nullptr) ++tallies_[link.side]->posted(role);
  }

  MPI_Request& open(const Transfer& transfer) {
    count_posted(*transfer.link, transfer.role);
    transfers_.at(open_) = transfer;
    return requests_[open_++];
  }

  // Completes the open requests from `first` on. After a deadlock it leaves them open instead,
  // so that the rank goes on to post the receives that others wait for.
  void await(Call call, std::size_t first) {
    if (first == open_) return;
    if (comm_.waiting() == mpi::Waiting::poll) {
      for (std::size_t n = first; n < open_; ++n) {
        if (!poll(call, n)) return;
      }
    } else {
      guard(call, transfers_[first]);
      comm_.wait_all({&requests_[first], open_ - first});
    }
    for (; open_ > first; --open_) {
      const Transfer& done = transfers_[open_ - 1];
      if (done.role == Role::receiver) delays_->await(*done.link);
    }
  }

  bool poll(Call call, std::size_t n) {
    const auto in_call = noted(call, transfers_[n].link->peer);
    if (watch_ != nullptr) return watch_->await(requests_[n], wait_for(call, transfers_[n]));
    comm_.poll_until([&] { return mpi::test(requests_[n]); });
    return true;
  }

  Wait wait_for(Call call, const Transfer& transfer) const {
    return {comm_.rank(), call, transfer.role, *transfer.link, transfer.is_synchronous};
  }
  void guard(Call call, const Transfer& transfer) const {
    if (guarded_) watch_->guard_next_call(wait_for(call, transfer));
  }

  const mpi::Communicator& comm_;
  const Links links_;
  const Actions actions_;
  const PerSide<SendMode> standard_sends_;
  BufferedSends buffered_;
  PersistentRequests persistent_;
  const Messages* messages_ = nullptr;
  DelayLine* delays_ = nullptr;

  std::array<MPI_Request, 2 * all_sides.size()> requests_{};
  std::array<Transfer, 2 * all_sides.size()> transfers_;
  std::size_t open_ = 0;

  DeadlockWatch* watch_;
  PerSide<DeadlockWatch::Tally*> tallies_;
  bool guarded_ = false;
};

}  // namespace

std::unique_ptr<Transport> make_executor(const mpi::Communicator& comm, const Links& links,
                                         const ExchangeOptions& options) {
  return std::make_unique<Executor>(comm, links, options);
}

}  // namespace halolab
