# Builds these examples against an installed gpucct:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(gpucct_examples C Fortran)

find_package(gpucct 0.1 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(MPI REQUIRED COMPONENTS Fortran)
find_library(PAPI papi REQUIRED)
add_compile_options(-g)

add_library(rod STATIC rod.c)
target_link_libraries(rod OpenCL::OpenCL)

add_executable(step_counters step_counters.c)
target_link_libraries(step_counters rod gpucct::gpucct ${PAPI})

add_executable(rod_mpi rod_mpi.f90)
target_link_libraries(rod_mpi rod gpucct::fortran MPI::MPI_Fortran)

add_library(repeated_uploads MODULE repeated_uploads.c)
target_link_libraries(repeated_uploads gpucct::gpucct)
