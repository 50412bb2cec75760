#pragma once

#include <new>
#include <string>

#include "exchange.hpp"
#include "library_call.hpp"
#include "runtime.hpp"
#include "solver.hpp"

// From handles to objects, and from exceptions to codes.
namespace halolab::bindings {

inline thread_local std::string last_message;

inline int fail(int code, const char* message) noexcept {
  try {
    last_message = message;
  } catch (const std::bad_alloc&) {
    last_message.clear();
  }
  return code;
}

template <class Call>
int guarded(const Call& call, Task task = Task::computes) noexcept {
  try {
    LibraryCall in_library(task);
    call();
    return HALOLAB_SUCCESS;
  } catch (const Error& error) {
    return fail(error.fault() == Fault::input ? HALOLAB_BAD_INPUT : HALOLAB_FAILURE, error.what());
  } catch (const std::bad_alloc&) {
    return fail(HALOLAB_FAILURE, "out of memory");
  } catch (const std::exception& error) {
    return fail(HALOLAB_FAILURE, error.what());
  } catch (...) {
    return fail(HALOLAB_FAILURE, "an unknown exception");
  }
}

template <class Call>
int guarded_moves(const Call& call) noexcept {
  return guarded(call, Task::moves_bytes);
}

inline Runtime& runtime() { return Runtime::instance(); }
inline auto find(const halolab_input* handle) { return runtime().find<Input>(handle, "input"); }
inline auto find(const halolab_solver* handle) { return runtime().find<Solver>(handle, "solver"); }
// An exchange calls none of the caller's code, so nothing can destroy it meanwhile.
inline Exchange* find(const halolab_exchange* handle) {
  return runtime().find<Exchange>(handle, "exchange").get();
}

}  // namespace halolab::bindings
