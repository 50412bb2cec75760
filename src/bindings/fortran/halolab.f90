! halolab for Fortran. An array has the shape (nx, ny), and keys are those of an input file.
! Every procedure has an optional stat, as allocate has. Without it, an error stops the program.
module halolab
  use, intrinsic :: iso_c_binding
  use halolab_arrays
  use halolab_c_interface
  use mpi_f08, only: MPI_Comm
  implicit none
  private
  public :: halolab_array, halolab_array_of, halolab_message, halolab_tile

  integer, parameter, public :: HALOLAB_SUCCESS = 0, HALOLAB_FAILURE = 1, HALOLAB_BAD_INPUT = 2, &
                                HALOLAB_UNSOLVED = 3

  type, public :: halolab_input
    type(c_ptr) :: handle = c_null_ptr  ! for C
  contains
    procedure, private :: create_alone, create_on_integer, create_on_comm
    procedure, private :: set_real, set_integer, set_logical, set_text
    procedure, private :: set_reals, set_integers, set_texts, set_array, set_mask
    generic :: create => create_alone, create_on_integer, create_on_comm
    generic :: set => set_real, set_integer, set_logical, set_text
    generic :: set => set_reals, set_integers, set_texts, set_array, set_mask
    procedure :: get_tile, get_edges
    procedure :: destroy => destroy_input
  end type

  type, public :: halolab_solver
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => create_solver
    procedure :: update, evaluate, solve, get_fluxes
    procedure, private :: get_real, get_text
    generic :: get => get_real, get_text
    procedure :: destroy => destroy_solver
  end type

  type, public :: halolab_exchange
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => create_exchange
    procedure, private :: exchange_one, exchange_several
    generic :: exchange => exchange_one, exchange_several
    procedure :: start, progress, finish
    procedure :: destroy => destroy_exchange
  end type

contains

  ! Why the last unsuccessful call was so.
  function halolab_message() result(message)
    character(:), allocatable :: message
    message = from_c(c_message())
  end function

  function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(pointer, letters, [c_strlen(pointer)])
    allocate (character(size(letters)) :: text)
    text(:) = transfer(letters, text)
  end function

  function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: to_c
    to_c = trim(text)//c_null_char
  end function

  subroutine check(code, stat)
    integer(c_int), intent(in) :: code
    integer, optional, intent(out) :: stat
    character(:), allocatable :: message
    if (present(stat)) then
      stat = code
    else if (code /= HALOLAB_SUCCESS) then
      message = "halolab: "//halolab_message()
      error stop message
    end if
  end subroutine

  ! For this process alone. It needs no MPI.
  subroutine create_alone(self)
    class(halolab_input), intent(out) :: self
    call check(halolab_input_create_alone(self%handle))
  end subroutine

  subroutine create_on_integer(self, comm, stat)
    class(halolab_input), intent(out) :: self
    integer, intent(in) :: comm
    integer, optional, intent(out) :: stat
    call check(halolab_input_create_fortran(comm, self%handle), stat)
  end subroutine

  subroutine create_on_comm(self, comm, stat)
    class(halolab_input), intent(out) :: self
    type(MPI_Comm), intent(in) :: comm
    integer, optional, intent(out) :: stat
    call self%create(comm%MPI_VAL, stat)
  end subroutine

  subroutine set_real(self, key, number, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key
    real(c_double), intent(in) :: number
    integer, optional, intent(out) :: stat
    call check(halolab_set_number(self%handle, to_c(key), number), stat)
  end subroutine

  subroutine set_integer(self, key, number, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key
    integer, intent(in) :: number
    integer, optional, intent(out) :: stat
    call self%set(key, real(number, c_double), stat)
  end subroutine

  subroutine set_logical(self, key, yes, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key
    logical, intent(in) :: yes
    integer, optional, intent(out) :: stat
    call self%set(key, merge("true ", "false", yes), stat)
  end subroutine

  subroutine set_text(self, key, text, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key, text
    integer, optional, intent(out) :: stat
    call check(halolab_set_text(self%handle, to_c(key), to_c(text)), stat)
  end subroutine

  subroutine set_reals(self, key, numbers, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key
    real(c_double), intent(in) :: numbers(:)
    integer, optional, intent(out) :: stat
    call check(halolab_set_list(self%handle, to_c(key), numbers, size(numbers)), stat)
  end subroutine

  subroutine set_integers(self, key, numbers, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key
    integer, intent(in) :: numbers(:)
    integer, optional, intent(out) :: stat
    call self%set(key, real(numbers, c_double), stat)
  end subroutine

  subroutine set_texts(self, key, texts, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key, texts(:)
    integer, optional, intent(out) :: stat
    character(len(texts) + 1, c_char), target :: ended(size(texts))
    type(c_ptr) :: pointers(size(texts))
    integer :: n
    do n = 1, size(texts)
      ended(n) = to_c(texts(n))
      pointers(n) = c_loc(ended(n)(1:1))
    end do
    call check(halolab_set_texts(self%handle, to_c(key), pointers, size(texts)), stat)
  end subroutine

  subroutine set_array(self, key, values, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key
    real(c_double), contiguous, target, intent(in) :: values(:, :)
    integer, optional, intent(out) :: stat
    call check(halolab_set_array(self%handle, to_c(key), halolab_array_of(values)), stat)
  end subroutine

  ! For a region's where.
  subroutine set_mask(self, key, mask, stat)
    class(halolab_input), intent(inout) :: self
    character(*), intent(in) :: key
    logical, intent(in) :: mask(:, :)
    integer, optional, intent(out) :: stat
    logical(c_bool), allocatable, target :: bytes(:, :)
    allocate (bytes, source=logical(mask, c_bool))
    call check(halolab_set_array(self%handle, to_c(key), halolab_array_of(bytes)), stat)
  end subroutine

  subroutine get_tile(self, tile, stat)
    class(halolab_input), intent(in) :: self
    type(halolab_tile), intent(out) :: tile
    integer, optional, intent(out) :: stat
    call check(halolab_input_tile(self%handle, tile), stat)
  end subroutine

  ! Of the tile's cells: cell i reaches from x(i - 1) to x(i).
  subroutine get_edges(self, x, y, stat)
    class(halolab_input), intent(in) :: self
    real(c_double), allocatable, intent(out) :: x(:), y(:)
    integer, optional, intent(out) :: stat
    type(halolab_tile) :: tile
    integer(c_int) :: code
    code = halolab_input_tile(self%handle, tile)
    if (code == HALOLAB_SUCCESS) then
      allocate (x(0:tile%nx), y(0:tile%ny))
      code = halolab_input_edges(self%handle, x, y)
    end if
    call check(code, stat)
  end subroutine

  subroutine destroy_input(self, stat)
    class(halolab_input), intent(inout) :: self
    integer, optional, intent(out) :: stat
    call check(halolab_input_destroy(self%handle), stat)
    self%handle = c_null_ptr
  end subroutine

  subroutine create_solver(self, input, stat)
    class(halolab_solver), intent(out) :: self
    type(halolab_input), intent(in) :: input
    integer, optional, intent(out) :: stat
    call check(halolab_solver_create(input%handle, self%handle), stat)
  end subroutine

  subroutine update(self, changes, stat)
    class(halolab_solver), intent(inout) :: self
    type(halolab_input), intent(in) :: changes
    integer, optional, intent(out) :: stat
    call check(halolab_solver_update(self%handle, changes%handle), stat)
  end subroutine

  subroutine evaluate(self, expression, values, stat)
    class(halolab_solver), intent(in) :: self
    character(*), intent(in) :: expression
    real(c_double), contiguous, target, intent(inout) :: values(:, :)
    integer, optional, intent(out) :: stat
    call check(halolab_evaluate(self%handle, to_c(expression), halolab_array_of(values)), stat)
  end subroutine

  ! u brings the guess and takes the answer. Both are the tile alone: give u(1:nx, 1:ny).
  subroutine solve(self, f, u, stat)
    class(halolab_solver), intent(inout) :: self
    real(c_double), contiguous, target, intent(in) :: f(:, :)
    real(c_double), contiguous, target, intent(inout) :: u(:, :)
    integer, optional, intent(out) :: stat
    call check(halolab_solve(self%handle, halolab_array_of(f), halolab_array_of(u), &
                             halolab_array_of(u)), stat)
  end subroutine

  subroutine get_real(self, key, number, stat)
    class(halolab_solver), intent(in) :: self
    character(*), intent(in) :: key
    real(c_double), intent(out) :: number
    integer, optional, intent(out) :: stat
    call check(halolab_get_number(self%handle, to_c(key), number), stat)
  end subroutine

  subroutine get_text(self, key, text, stat)
    class(halolab_solver), intent(in) :: self
    character(*), intent(in) :: key
    character(:), allocatable, intent(out) :: text
    integer, optional, intent(out) :: stat
    type(c_ptr) :: found
    integer(c_int) :: code
    code = halolab_get_text(self%handle, to_c(key), found)
    if (code == HALOLAB_SUCCESS) text = from_c(found)
    call check(code, stat)
  end subroutine

  ! Of the shapes (nx + 1, ny) and (nx, ny + 1).
  subroutine get_fluxes(self, x, y, stat)
    class(halolab_solver), intent(inout) :: self
    real(c_double), contiguous, target, intent(inout) :: x(:, :), y(:, :)
    integer, optional, intent(out) :: stat
    call check(halolab_get_fluxes(self%handle, halolab_array_of(x), halolab_array_of(y)), stat)
  end subroutine

  subroutine destroy_solver(self, stat)
    class(halolab_solver), intent(inout) :: self
    integer, optional, intent(out) :: stat
    call check(halolab_solver_destroy(self%handle), stat)
    self%handle = c_null_ptr
  end subroutine

  subroutine create_exchange(self, input, stat)
    class(halolab_exchange), intent(out) :: self
    type(halolab_input), intent(in) :: input
    integer, optional, intent(out) :: stat
    call check(halolab_exchange_create(input%handle, self%handle), stat)
  end subroutine

  subroutine exchange_one(self, values, stat)
    class(halolab_exchange), intent(inout) :: self
    real(c_double), contiguous, target, intent(inout) :: values(:, :)
    integer, optional, intent(out) :: stat
    call self%exchange([halolab_array_of(values)], stat)
  end subroutine

  subroutine exchange_several(self, arrays, stat)
    class(halolab_exchange), intent(inout) :: self
    type(halolab_array), intent(in) :: arrays(:)
    integer, optional, intent(out) :: stat
    call check(halolab_exchange_halos(self%handle, arrays, size(arrays)), stat)
  end subroutine

  subroutine start(self, arrays, stat)
    class(halolab_exchange), intent(inout) :: self
    type(halolab_array), intent(in) :: arrays(:)
    integer, optional, intent(out) :: stat
    call check(halolab_exchange_start(self%handle, arrays, size(arrays)), stat)
  end subroutine

  subroutine progress(self, arrived, stat)
    class(halolab_exchange), intent(inout) :: self
    logical, intent(out) :: arrived
    integer, optional, intent(out) :: stat
    integer(c_int) :: answer
    answer = 0
    call check(halolab_exchange_progress(self%handle, answer), stat)
    arrived = answer /= 0
  end subroutine

  subroutine finish(self, stat)
    class(halolab_exchange), intent(inout) :: self
    integer, optional, intent(out) :: stat
    call check(halolab_exchange_finish(self%handle), stat)
  end subroutine

  subroutine destroy_exchange(self, stat)
    class(halolab_exchange), intent(inout) :: self
    integer, optional, intent(out) :: stat
    call check(halolab_exchange_destroy(self%handle), stat)
    self%handle = c_null_ptr
  end subroutine
end module
