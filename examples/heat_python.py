"""Heat in a rod, with PyOpenCL's arrays. Run it as: gpucct run -o prof -- python3 heat_python.py"""

import numpy
import pyopencl
import pyopencl.array

CELLS = 1 << 20


class Solver:
    def __init__(self, queue: pyopencl.CommandQueue) -> None:
        start = numpy.zeros(CELLS, numpy.float32)
        start[CELLS // 2] = 1000
        self.heat = pyopencl.array.to_device(queue, start)

    def relax(self) -> None:
        neighbours = self.heat[:-2] + self.heat[2:]
        self.heat[1:-1] = neighbours * 0.5

    def hottest(self) -> float:
        return float(self.heat.get().max())


def warm_up(solver: Solver) -> None:
    for _ in range(20):
        solver.relax()


def simulate(solver: Solver) -> None:
    for step in range(1, 101):
        solver.relax()
        if step % 25 == 0:
            print(f"step {step}: at most {solver.hottest():.2f}")


def main() -> None:
    solver = Solver(pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False)))
    warm_up(solver)
    simulate(solver)


if __name__ == "__main__":
    main()
