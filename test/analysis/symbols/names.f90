! One operation below a module procedure and an external one.
module physics
  implicit none
  interface
    subroutine operation() bind(c)
    end subroutine
  end interface
contains
  subroutine advance()
    call operation()
  end subroutine
end module

subroutine timestep()
  use physics
  call advance()
end subroutine

program climate
  call timestep()
end program
