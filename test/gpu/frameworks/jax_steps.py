"""Runs one compiled function with JAX."""

from workload import ELEMENTS, argument_parser, make_round_trips, need, skip, step_ns

parser = argument_parser()
parser.add_argument("--device", default="cuda", help="cpu tries this program without a GPU")
options = parser.parse_args()
jax, numpy = need("jax"), need("numpy")
try:
    device = jax.devices(options.device)[0]
except Exception as error:
    skip(f"JAX finds no GPU: {error}")


@jax.jit
def advance(x):
    """XLA fuses this into one kernel."""
    return jax.numpy.abs(x) + 1


def repeat(steps):
    x = small
    for _ in range(steps):
        x = advance(x)
    x.block_until_ready()


if options.time:
    small = jax.device_put(numpy.zeros(1024, numpy.float32), device)
    print(step_ns(repeat, 2000))
else:
    make_round_trips(lambda values: numpy.asarray(advance(jax.device_put(values, device))),
                     numpy.zeros(ELEMENTS, numpy.float32))
