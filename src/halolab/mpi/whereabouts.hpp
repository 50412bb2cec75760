#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <optional>

#include "halolab/error.hpp"

// A rank that is stuck in a call cannot say so. So it notes each call that may wait before it makes
// it, for a StallTimer's thread to read.
namespace halolab::mpi {

struct Whereabouts {
  const char* call = nullptr;  // null between calls
  int peer = MPI_PROC_NULL;    // the rank that it waits for, if there is just one
  std::uint64_t calls = 0;     // begun so far
  bool saving = false;
  std::optional<Error> failure;
};

// From any thread. The parts agree with each other once the rank stands still.
Whereabouts whereabouts();

// Notes a call, to the end of the scope, at the price of a few plain stores. Where scopes nest, the
// outer one counts, since it knows better what the wait is for.
class [[nodiscard]] InCall {
 public:
  explicit InCall(const char* call, int peer = MPI_PROC_NULL)
      : outermost_(call_.load(relaxed) == nullptr) {
    if (!outermost_) return;
    calls_.store(calls_.load(relaxed) + 1, relaxed);
    peer_.store(peer, relaxed);
    call_.store(call, relaxed);
  }
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;
  ~InCall() {
    if (outermost_) call_.store(nullptr, relaxed);
  }

 private:
  friend Whereabouts whereabouts();
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;
  static std::atomic<const char*> call_;
  static std::atomic<int> peer_;
  static std::atomic<std::uint64_t> calls_;
  bool outermost_;
};

// Notes that the calls in this scope write a file, so that each shows that the file is getting on.
class [[nodiscard]] Saving {
 public:
  Saving();
  Saving(const Saving&) = delete;
  Saving& operator=(const Saving&) = delete;
  ~Saving();
};

// Notes an error, if there is one, while this rank waits to tell the others of it.
class [[nodiscard]] Failing {
 public:
  explicit Failing(const std::optional<Error>& error);
  Failing(const Failing&) = delete;
  Failing& operator=(const Failing&) = delete;
  ~Failing();
};

}  // namespace halolab::mpi
