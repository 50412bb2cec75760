! halolab.h, as Fortran sees it. Users take the module halolab instead.
module halolab_c_interface
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: halolab_array
    type(c_ptr) :: data
    integer(c_size_t) :: cell_bytes
    integer(c_int) :: nx, ny
    integer(c_ptrdiff_t) :: row_bytes = 0
  end type

  ! The rank's cells are i + 1 to i + nx and j + 1 to j + ny of the grid, counting from 1.
  type, bind(c) :: halolab_tile
    integer(c_int) :: i, j, nx, ny
    real(c_double) :: x0, y0, dx, dy
  end type

  ! Several functions share each of these signatures.
  abstract interface
    integer(c_int) function from_input(input, made) bind(c)
      import
      type(c_ptr), value :: input
      type(c_ptr), intent(out) :: made
    end function

    integer(c_int) function on_handle(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function on_arrays(exchange, arrays, count) bind(c)
      import
      type(c_ptr), value :: exchange
      type(halolab_array), intent(in) :: arrays(*)
      integer(c_int), value :: count
    end function
  end interface

  procedure(from_input), bind(c) :: halolab_solver_create, halolab_exchange_create
  procedure(on_handle), bind(c) :: halolab_input_destroy, halolab_solver_destroy
  procedure(on_handle), bind(c) :: halolab_exchange_finish, halolab_exchange_destroy
  procedure(on_arrays), bind(c) :: halolab_exchange_halos, halolab_exchange_start

  interface
    type(c_ptr) function c_message() bind(c, name="halolab_message")
      import
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function halolab_input_create_fortran(comm, input) bind(c)
      import
      integer(c_int), value :: comm
      type(c_ptr), intent(out) :: input
    end function

    integer(c_int) function halolab_input_create_alone(input) bind(c)
      import
      type(c_ptr), intent(out) :: input
    end function

    integer(c_int) function halolab_set_number(input, key, number) bind(c)
      import
      type(c_ptr), value :: input
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), value :: number
    end function

    integer(c_int) function halolab_set_text(input, key, text) bind(c)
      import
      type(c_ptr), value :: input
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function

    integer(c_int) function halolab_set_list(input, key, numbers, count) bind(c)
      import
      type(c_ptr), value :: input
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), intent(in) :: numbers(*)
      integer(c_int), value :: count
    end function

    integer(c_int) function halolab_set_texts(input, key, texts, count) bind(c)
      import
      type(c_ptr), value :: input
      character(kind=c_char), intent(in) :: key(*)
      type(c_ptr), intent(in) :: texts(*)
      integer(c_int), value :: count
    end function

    integer(c_int) function halolab_set_array(input, key, array) bind(c)
      import
      type(c_ptr), value :: input
      character(kind=c_char), intent(in) :: key(*)
      type(halolab_array), intent(in) :: array
    end function

    integer(c_int) function halolab_input_tile(input, tile) bind(c)
      import
      type(c_ptr), value :: input
      type(halolab_tile), intent(out) :: tile
    end function

    integer(c_int) function halolab_input_edges(input, x, y) bind(c)
      import
      type(c_ptr), value :: input
      real(c_double), intent(out) :: x(*), y(*)
    end function

    integer(c_int) function halolab_solver_update(solver, changes) bind(c)
      import
      type(c_ptr), value :: solver, changes
    end function

    integer(c_int) function halolab_evaluate(solver, expression, values) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: expression(*)
      type(halolab_array), intent(in) :: values
    end function

    integer(c_int) function halolab_solve(solver, f, guess, u) bind(c)
      import
      type(c_ptr), value :: solver
      type(halolab_array), intent(in) :: f, guess, u
    end function

    integer(c_int) function halolab_get_number(solver, key, number) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), intent(out) :: number
    end function

    integer(c_int) function halolab_get_text(solver, key, text) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: key(*)
      type(c_ptr), intent(out) :: text
    end function

    integer(c_int) function halolab_get_fluxes(solver, x, y) bind(c)
      import
      type(c_ptr), value :: solver
      type(halolab_array), intent(in) :: x, y
    end function

    integer(c_int) function halolab_exchange_progress(exchange, arrived) bind(c)
      import
      type(c_ptr), value :: exchange
      integer(c_int), intent(out) :: arrived
    end function
  end interface
end module
