"""Trains a small network with PyTorch: eagerly, through torch.compile, or as a CUDA graph.

After a warm-up, the same steps run in the NVTX range "traced", which --trace also puts under
torch.profiler, and again in the range "afterwards".
"""

import contextlib
import sys
import time

from workload import argument_parser, need, skip, step_ns

WIDTH, BATCH, LAYERS = 1024, 256, 3
WARM_UP_STEPS, STEPS = 100, 50
# More than all of a step's other copies, and of a size that the driver copies in two pieces.
STATE_ELEMENTS = (1 << 23) + 1

parser = argument_parser()
parser.add_argument("modes", nargs="+", choices=["eager", "compile", "graphs"])
parser.add_argument("--trace", help="where torch.profiler writes its trace")
parser.add_argument("--device", default="cuda", help="cpu tries this program without a GPU")
options = parser.parse_args()
torch = need("torch")
on_gpu = options.device == "cuda"
if on_gpu and not (torch.version.cuda and torch.cuda.is_available()):
    skip(f"PyTorch {torch.__version__} finds no CUDA device")


class Unavailable(Exception):
    pass


class Training:
    def __init__(self, mode):
        torch.manual_seed(0)
        layers = [x for _ in range(LAYERS) for x in (torch.nn.Linear(WIDTH, WIDTH), torch.nn.GELU())]
        self.model = torch.nn.Sequential(*layers).to(options.device)
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=0.01)
        self.host_batch = torch.randn(BATCH, WIDTH)
        self.batch = self.host_batch.to(options.device, copy=True)
        self.state = torch.zeros(STATE_ELEMENTS, device=options.device)
        self.saved_state = torch.empty_like(self.state)
        self.advance = self.update
        if mode == "compile":
            self.compile()
        elif mode == "graphs":
            self.capture()

    def update(self):
        self.optimizer.zero_grad(set_to_none=True)
        loss = (self.model(self.batch) - self.batch).square().mean()
        loss.backward()
        self.optimizer.step()
        self.saved_state.copy_(self.state)
        self.loss = loss.detach()

    def compile(self):
        try:
            self.model = torch.compile(self.model)
            self.update()
        except Exception as error:
            # Triton, a host compiler or Python's headers may be missing.
            raise Unavailable(f"torch.compile does not work here: {error}") from error

    def capture(self):
        # Libraries must have set themselves up, on a stream other than the default one.
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            for _ in range(3):
                self.update()
        torch.cuda.current_stream().wait_stream(side)
        self.optimizer.zero_grad(set_to_none=True)
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph):
            self.update()
        self.advance = self.graph.replay

    def run(self, steps):
        for _ in range(steps):
            self.batch.copy_(self.host_batch)
            self.advance()
            self.result = self.loss.item()
        if on_gpu:
            torch.cuda.synchronize()


@contextlib.contextmanager
def nvtx_range(name):
    """A started range is open on every thread, and the backward pass has one of its own."""
    handle = torch.cuda.nvtx.range_start(name)
    yield
    torch.cuda.nvtx.range_end(handle)


@contextlib.contextmanager
def traced_into(path):
    with torch.profiler.profile() as profiler:
        # Kineto drops device events that seem to lie outside its window, and the clocks differ.
        time.sleep(0.05)
        yield
        time.sleep(0.05)
    profiler.export_chrome_trace(path)


def train(mode):
    training = Training(mode)
    training.run(WARM_UP_STEPS)
    with traced_into(options.trace) if options.trace else contextlib.nullcontext(), nvtx_range("traced"):
        training.run(STEPS)
    with nvtx_range("afterwards"):
        training.run(STEPS)
    copied = STEPS * training.state.numel() * training.state.element_size()
    print(f"graph_copy_bytes {copied if mode == 'graphs' else 0}\nresult {training.result}")


for mode in options.modes:
    try:
        if options.time:
            print(mode, step_ns(Training(mode).run, STEPS))
        else:
            train(mode)
    except Unavailable as reason:
        if len(options.modes) == 1:
            skip(str(reason))
        print(reason, file=sys.stderr)
