#include "halolab/mpi/agree.hpp"

#include <exception>
#include <new>
#include <optional>
#include <string>

#include "halolab/error.hpp"

namespace halolab::mpi {

void agree(const Communicator& comm, const std::function<void()>& work) {
  std::optional<Error> mine;
  try {
    work();
  } catch (const Error& error) {
    mine = error;
  } catch (const std::bad_alloc&) {
    mine = Error(Fault::system, "out of memory");
  } catch (const std::exception& error) {
    mine = Error(Fault::system, error.what());
  }
  const Failing failing(mine);
  const int speaker = comm.reduced(mine ? comm.rank() : comm.size(), MPI_MIN);
  if (speaker == comm.size()) return;

  int fault = mine ? static_cast<int>(mine->fault()) : 0;
  std::string message = mine ? mine->what() : "";
  comm.broadcast(&fault, 1, MPI_INT, speaker);
  comm.broadcast(message, speaker);
  throw SharedError(static_cast<Fault>(fault), message);
}

}  // namespace halolab::mpi
