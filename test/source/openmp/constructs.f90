! Regions and tasks in a module's procedure, in a contained one and in the main program.
module grid
    implicit none
    interface
        subroutine operation() bind(c)
        end subroutine
    end interface
contains
    subroutine halo() bind(c, name="exchange")
        integer :: i
        !$omp parallel do schedule(dynamic) ! halo
        do i = 1, 8
            call operation()
        end do
    end subroutine
end module

program solver
    use grid
    implicit none
    integer :: step
    do step = 1, 10
        call halo()
    end do
    !$omp parallel ! main
    !$omp single
    call submit([1, 2, 3])
    !$omp end single
    !$omp end parallel
contains
    subroutine submit(values)
        integer, intent(in) :: values(:)
        integer :: copy(size(values))
        copy = values
        !$omp task firstprivate(copy) ! submit
        call operation()
        if (sum(copy) /= 6) error stop
        !$omp end task
        copy = 0
    end subroutine
end program
