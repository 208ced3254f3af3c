! Frames as gfortran builds them: plain, with an automatic array, and with a contained procedure.
module hops
  use iso_c_binding
  implicit none
  abstract interface
    integer(c_int) function hop(rest, size) bind(c)
      import
      type(c_funptr) :: rest(*)
      integer(c_int), value :: size
    end function
  end interface
contains
  recursive integer(c_int) function hop_0(rest, size) bind(c) result(depth)
    type(c_funptr) :: rest(*)
    integer(c_int), value :: size
    procedure(hop), pointer :: next
    call c_f_procpointer(rest(1), next)
    depth = next(rest(2), size) + 1
  end function

  recursive integer(c_int) function hop_1(rest, size) bind(c) result(depth)
    type(c_funptr) :: rest(*)
    integer(c_int), value :: size
    integer, volatile :: work(size)
    work(1) = 1
    depth = hop_0(rest, size) + work(1)
  end function

  recursive integer(c_int) function hop_2(rest, size) bind(c) result(depth)
    type(c_funptr) :: rest(*)
    integer(c_int), value :: size
    depth = contained(2) + 1
  contains
    recursive integer function contained(levels) result(inner)
      integer, value :: levels
      integer, volatile :: kept
      kept = levels
      if (levels > 0) then
        inner = contained(levels - 1) + kept
      else
        inner = hop_1(rest, size) + kept
      end if
    end function
  end function
end module
