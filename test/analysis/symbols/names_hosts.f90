! Operations below contained procedures, two of which share a name, and below a submodule.
module m
  implicit none
  interface
    subroutine operation() bind(c)
    end subroutine
    module subroutine pub()
    end subroutine
  end interface
contains
  subroutine a()
    call step()
  contains
    subroutine step()
      call operation()
    end subroutine
  end subroutine

  subroutine b()
    call step()
  contains
    subroutine step()
      call operation()
      call operation()
    end subroutine
  end subroutine
end module

submodule (m) sm
contains
  module subroutine pub()
    call priv()
  end subroutine

  subroutine priv()
    call operation()
  end subroutine
end submodule

subroutine solve()
  use m
  call inner()
contains
  subroutine inner()
    call pub()
  end subroutine
end subroutine

program hosts
  use m
  call a()
  call b()
  call solve()
end program
