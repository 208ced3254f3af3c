! A rod shared among MPI ranks, with a metric of its own, and each rank's share of the GPU's work.
! cc -g -c rod.c && mpif90 -g rod_mpi.f90 rod.o $(pkg-config --cflags --libs gpucct) -lOpenCL
program rod_mpi
  use, intrinsic :: iso_c_binding
  use gpucct
  use mpi_f08
  implicit none

  interface
    subroutine rod_open(cells) bind(c)
      import
      integer(c_int), value :: cells
    end subroutine
    subroutine rod_upload(values, first, count) bind(c)
      import
      real(c_float), intent(in) :: values(*)
      integer(c_int), value :: first, count
    end subroutine
    subroutine rod_download(values, first, count) bind(c)
      import
      real(c_float), intent(out) :: values(*)
      integer(c_int), value :: first, count
    end subroutine
    subroutine rod_relax() bind(c)
    end subroutine
  end interface

  integer, parameter :: cells = 10000, steps = 50
  integer :: rank, ranks, halo_bytes, status
  integer(gpucct_handle) :: solving
  integer(c_int64_t) :: own(2), total(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  halo_bytes = gpucct_metric_define('halo_bytes', 'bytes sent to other ranks', gpucct_bytes)

  ! Setting up is of no interest here.
  status = gpucct_pause()
  call rod_open(cells)
  call rod_upload([merge(100.0, 0.0, rank == 0), spread(0.0, 1, cells - 1)], 0, cells)
  status = gpucct_resume()

  call solve(solving)

  status = gpucct_inclusive(solving, 'launches', own(1))
  status = gpucct_inclusive(solving, 'halo_bytes', own(2))
  call MPI_Reduce(own, total, 2, MPI_INTEGER8, MPI_SUM, 0, MPI_COMM_WORLD)
  if (rank == 0) then
    print '(i0, a, i0, a)', total(1), ' launches and ', total(2), ' halo bytes in'
    status = gpucct_print(gpucct_context())
  end if
  call MPI_Finalize()

contains

  subroutine solve(context)
    integer(gpucct_handle), intent(out) :: context
    integer :: step
    ! The parent of any context in this subroutine is the call of it.
    status = gpucct_parent(gpucct_context(), context)
    do step = 1, steps
      call exchange(send_to=rank + 1, take_from=rank - 1, edge=cells - 2, halo=0)
      call exchange(send_to=rank - 1, take_from=rank + 1, edge=1, halo=cells - 1)
      call rod_relax()
    end do
  end subroutine

  subroutine exchange(send_to, take_from, edge, halo)
    integer, intent(in) :: send_to, take_from, edge, halo
    real(c_float) :: value(1)
    call rod_download(value, edge, 1)
    call MPI_Sendrecv_replace(value, 1, MPI_REAL, neighbour(send_to), 0, neighbour(take_from), 0, &
                              MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    if (neighbour(take_from) /= MPI_PROC_NULL) call rod_upload(value, halo, 1)
    if (neighbour(send_to) /= MPI_PROC_NULL) &
      status = gpucct_metric_add(gpucct_context(), halo_bytes, int(c_sizeof(value), c_int64_t))
  end subroutine

  integer function neighbour(other)
    integer, intent(in) :: other
    neighbour = merge(other, MPI_PROC_NULL, other >= 0 .and. other < ranks)
  end function

end program
