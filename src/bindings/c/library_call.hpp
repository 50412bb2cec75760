#pragma once

#include <functional>
#include <optional>

#include "halolab/field/floating_point.hpp"

namespace halolab::bindings {

// To change the floating-point environment and back takes as long as a small exchange does.
enum class Task { computes, moves_bytes };

// One call of the C interface. Calls from several threads take turns, and those that compute do so
// in the default floating-point environment.
class [[nodiscard]] LibraryCall {
 public:
  explicit LibraryCall(Task task = Task::computes);
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;
  ~LibraryCall();

  // Runs the caller's own code from within this thread's call. That code may call the library.
  static bool call_back(const std::function<bool()>& callback);
  // Whether any thread is in a call.
  static bool is_under_way();

 private:
  std::optional<DefaultFloatingPoint> arithmetic_;
  LibraryCall* outer_;
  bool outer_was_working_;
};

// Runs `action` once no other thread is in the library's own code. Unlike a call, it does not wait
// for a solve to end, but only until that calls back.
void while_at_rest(const std::function<void()>& action);

// Makes a fork wait likewise, since a child inherits locks without the threads that hold them.
// Call it once. Both actions run at rest.
void watch_for_forks(void (*before_fork)(), void (*in_child)());

}  // namespace halolab::bindings
