#pragma once

#include <stdexcept>
#include <string>

namespace halolab {

// Whose fault an error is.
enum class Fault {
  system,  // I/O, memory or MPI failed
  input,   // the request itself is wrong
};

class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

// An error that every rank throws at the same point, so that all of them can unwind in step.
class SharedError : public Error {
 public:
  using Error::Error;
};

}  // namespace halolab
