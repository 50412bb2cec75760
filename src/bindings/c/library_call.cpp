#include "library_call.hpp"

#include <pthread.h>

#include <memory>
#include <mutex>
#include <utility>

namespace halolab::bindings {
namespace {

std::mutex turn;   // held for the whole of a call
std::mutex work;   // held for all of it but its callbacks
std::mutex queue;  // held while waiting for `work`, so that a solve cannot snatch that back

thread_local LibraryCall* current_call = nullptr;
thread_local bool is_working = false;
thread_local bool was_working_at_fork = false;

void (*action_before_fork)() = nullptr;
void (*action_in_child)() = nullptr;

// Returns whether this thread was working before.
bool set_working(bool wanted) {
  if (wanted && !is_working) {
    const std::lock_guard in_line(queue);
    work.lock();
  }
  if (!wanted && is_working) work.unlock();
  return std::exchange(is_working, wanted);
}

void prepare_fork() {
  was_working_at_fork = set_working(true);
  action_before_fork();
}

void continue_as_parent() { set_working(was_working_at_fork); }

void continue_as_child() {
  std::construct_at(&queue);
  if (current_call == nullptr) std::construct_at(&turn);
  action_in_child();
  set_working(was_working_at_fork);
}

}  // namespace

LibraryCall::LibraryCall(Task task) : outer_(std::exchange(current_call, this)) {
  if (task == Task::computes) arithmetic_.emplace(DefaultFloatingPoint::this_thread);
  if (outer_ == nullptr) turn.lock();
  outer_was_working_ = set_working(true);
}

LibraryCall::~LibraryCall() {
  set_working(outer_was_working_);
  current_call = outer_;
  if (outer_ == nullptr) turn.unlock();
}

bool LibraryCall::call_back(const std::function<bool()>& callback) {
  current_call->arithmetic_->suspend();
  set_working(false);
  const bool answer = callback();
  set_working(true);
  current_call->arithmetic_->resume();
  return answer;
}

bool LibraryCall::is_under_way() {
  return current_call != nullptr || !std::unique_lock(turn, std::try_to_lock).owns_lock();
}

void while_at_rest(const std::function<void()>& action) {
  const bool was_working = set_working(true);
  action();
  set_working(was_working);
}

void watch_for_forks(void (*before_fork)(), void (*in_child)()) {
  action_before_fork = before_fork;
  action_in_child = in_child;
  pthread_atfork(prepare_fork, continue_as_parent, continue_as_child);
}

}  // namespace halolab::bindings
