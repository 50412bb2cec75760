// Makes one call go wrong on one rank, as $RANK_FAULT says: "RANK WHAT CALL N [AFTER]". It is
// the Nth such call, counted from the first call of AFTER if that is given. CALL may also be
// "pwrite", "fallocate", or "malloc" for one as large as a field. WHAT is one of:
//
//   fail   return an error without making the call
//   lack   fail this call and all later ones
//   hang   never return
//   wait   make the call once the working folder has a file named "go"
//   slow   make this call and all later ones half a second late
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>

namespace {

struct Plan {
  std::string rank;
  std::string what;
  std::string call;
  int countdown = 0;
  std::string after;
};

// From the launcher, since MPI cannot be asked before it starts.
std::string own_rank() {
  for (const char* variable : {"PMI_RANK", "OMPI_COMM_WORLD_RANK"}) {
    if (const char* rank = std::getenv(variable)) return rank;
  }
  return "0";
}

Plan read_plan() {
  Plan plan;
  const char* text = std::getenv("RANK_FAULT");
  std::istringstream(text != nullptr ? text : "") >> plan.rank >> plan.what >> plan.call >>
      plan.countdown >> plan.after;
  return plan.rank == own_rank() ? plan : Plan{};
}

bool fails(std::string_view call) {
  static Plan& plan = *new Plan(read_plan());  // for calls from other libraries' destructors too
  if (call == plan.after) plan.after.clear();
  if (call != plan.call || !plan.after.empty() || --plan.countdown > 0) return false;
  if (plan.countdown == 0) std::fputs("the fault strikes\n", stderr);
  if (plan.what == "slow") usleep(500'000);
  while (plan.what == "wait" && access("go", F_OK) != 0) usleep(1000);
  while (plan.what == "hang") pause();
  return plan.what == "lack" || (plan.what == "fail" && plan.countdown == 0);
}

bool allocation_fails(size_t bytes) { return bytes >= 200'000 && fails("malloc"); }

}  // namespace

#define FAULTY(call, parameters, arguments) \
  int call parameters { return fails(#call) ? MPI_ERR_OTHER : P##call arguments; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
extern "C" {

FAULTY(MPI_Init_thread, (int* argc, char*** argv, int wanted, int* given),
       (argc, argv, wanted, given))
FAULTY(MPI_Finalize, (), ())
FAULTY(MPI_Comm_dup, (MPI_Comm old, MPI_Comm* comm), (old, comm))
FAULTY(MPI_Comm_idup, (MPI_Comm old, MPI_Comm* comm, MPI_Request* request), (old, comm, request))
FAULTY(MPI_Win_free, (MPI_Win * window), (window))
FAULTY(MPI_Win_complete, (MPI_Win window), (window))
FAULTY(MPI_Win_sync, (MPI_Win window), (window))
FAULTY(MPI_Startall, (int count, MPI_Request* requests), (count, requests))
FAULTY(MPI_Send, (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm),
       (data, count, type, to, tag, comm))
FAULTY(MPI_Isend,
       (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
        MPI_Request* request),
       (data, count, type, to, tag, comm, request))
FAULTY(MPI_Issend,
       (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
        MPI_Request* request),
       (data, count, type, to, tag, comm, request))
FAULTY(MPI_Ineighbor_alltoallw,
       (const void* out, const int* out_counts, const MPI_Aint* out_offsets,
        const MPI_Datatype* out_types, void* in, const int* in_counts, const MPI_Aint* in_offsets,
        const MPI_Datatype* in_types, MPI_Comm comm, MPI_Request* request),
       (out, out_counts, out_offsets, out_types, in, in_counts, in_offsets, in_types, comm,
        request))
FAULTY(MPI_Iallreduce,
       (const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm,
        MPI_Request* request),
       (in, out, count, type, operation, comm, request))
FAULTY(MPI_Allreduce,
       (const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm),
       (in, out, count, type, operation, comm))
FAULTY(MPI_File_open, (MPI_Comm comm, const char* name, int access, MPI_Info info, MPI_File* file),
       (comm, name, access, info, file))
FAULTY(MPI_File_write_at_all,
       (MPI_File file, MPI_Offset at, const void* data, int count, MPI_Datatype type,
        MPI_Status* status),
       (file, at, data, count, type, status))

// Kokkos 3 takes its memory from the first of these, and later versions from the second.
void* malloc(size_t bytes) noexcept {
  static const auto next = reinterpret_cast<void* (*)(size_t)>(dlsym(RTLD_NEXT, "malloc"));
  return allocation_fails(bytes) ? nullptr : next(bytes);
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  void* memory = nullptr;
  return allocation_fails(bytes) || posix_memalign(&memory, alignment, bytes) != 0 ? nullptr
                                                                                   : memory;
}

ssize_t pwrite(int file, const void* data, size_t bytes, off_t at) {
  static const auto next = reinterpret_cast<decltype(&pwrite)>(dlsym(RTLD_NEXT, "pwrite"));
  if (!fails("pwrite")) return next(file, data, bytes, at);
  errno = EIO;
  return -1;
}

ssize_t pwrite64(int file, const void* data, size_t bytes, off64_t at) {  // HDF5 2 calls this
  return pwrite(file, data, bytes, at);
}

int fallocate(int file, int mode, off_t at, off_t bytes) {
  static const auto next = reinterpret_cast<decltype(&fallocate)>(dlsym(RTLD_NEXT, "fallocate"));
  if (!fails("fallocate")) return next(file, mode, at, bytes);
  errno = EOPNOTSUPP;
  return -1;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
