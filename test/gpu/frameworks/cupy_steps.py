"""Runs one kernel with CuPy."""

from workload import ELEMENTS, argument_parser, make_round_trips, need, skip, step_ns

options = argument_parser().parse_args()
cupy, numpy = need("cupy"), need("numpy")
try:
    cupy.cuda.Device().synchronize()
except Exception as error:
    skip(f"CuPy finds no GPU: {error}")

advance = cupy.ElementwiseKernel("float32 x", "float32 y", "y = x + 1", "advance")


def repeat(steps):
    for _ in range(steps):
        advance(small, small)
    cupy.cuda.Device().synchronize()


if options.time:
    small = cupy.zeros(1024, numpy.float32)
    print(step_ns(repeat, 5000))
else:
    make_round_trips(lambda values: advance(cupy.asarray(values)).get(), numpy.zeros(ELEMENTS, numpy.float32))
