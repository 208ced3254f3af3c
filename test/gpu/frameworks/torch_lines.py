"""Trains a network in which each kind of autograd node comes from one line, and prints those lines."""

import importlib

from workload import argument_parser, need, skip

WIDTH, STEPS = 512, 20

parser = argument_parser()
parser.add_argument("--device", default="cuda", help="cpu tries this program without a GPU")
options = parser.parse_args()
torch = need("torch")
if options.device == "cuda" and not (torch.version.cuda and torch.cuda.is_available()):
    skip(f"PyTorch {torch.__version__} finds no CUDA device")
checkpoint = importlib.import_module("torch.utils.checkpoint").checkpoint


def project(x, weights):
    return x @ weights


def activate(x):
    return x.tanh()


def recompute(x):
    return x.sigmoid()


def square(x):
    return x ** 2


def train():
    torch.manual_seed(0)
    batch = torch.rand(WIDTH, WIDTH).to(options.device)
    weights = (torch.randn(WIDTH, WIDTH) / WIDTH).to(options.device).requires_grad_()
    for _ in range(STEPS):
        x = activate(project(batch, weights))
        square(checkpoint(recompute, x, use_reentrant=True)).sum().backward()
    return weights.grad.abs().sum().item()


print(f"steps {STEPS}\nresult {train()}")
for node, function in ("Mm", project), ("Tanh", activate), ("Sigmoid", recompute), ("Pow", square):
    print(f"node {node}Backward0 {function.__name__} {function.__code__.co_firstlineno + 1}")
