"""workers.py SCENARIO START_METHOD: launches from the workers of multiprocessing."""

import ctypes
import multiprocessing
import signal
import subprocess
import sys


def work():
    gpu = ctypes.CDLL("libgpu.so")
    for _ in range(10):
        gpu.gpu_launch()
    gpu.gpu_wait()


def work_and_stay(worked):
    work()
    worked.set()
    signal.pause()


def raise_again(number, _):
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def handle_work_and_stay(worked):
    signal.signal(signal.SIGTERM, raise_again)
    work_and_stay(worked)


def processes(context):
    for _ in range(2):
        worker = context.Process(target=work)
        worker.start()
        worker.join()
        print(worker.exitcode)


def pool(context, start=work_and_stay):
    """The end of the block sends SIGTERM."""
    worked = context.Event()
    with context.Pool(1, start, (worked,)):
        worked.wait()


def handling_pool(context):
    pool(context, handle_work_and_stay)


def killed(context):
    worked = context.Event()
    worker = context.Process(target=work_and_stay, args=(worked,))
    worker.start()
    worked.wait()
    subprocess.run(["sh", "-c", f"kill {worker.pid}"], check=True)
    worker.join()
    print(worker.exitcode)


def job(_):
    work()
    print(flush=True)
    signal.pause()


def launcher(_):
    """As one does that passes a batch system's signal on."""
    with subprocess.Popen([sys.executable, __file__, "job", "fork"], stdout=subprocess.PIPE) as script:
        script.stdout.readline()
        script.terminate()


if __name__ == "__main__":
    globals()[sys.argv[1]](multiprocessing.get_context(sys.argv[2]))
