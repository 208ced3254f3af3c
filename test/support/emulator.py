"""What qemu can be asked for: other processors, the addresses and pages of a real kernel, and a list of system calls."""

import ctypes
import os
import re
import shutil

from harness import build, execute, fresh, source_file
from instrumentation import EMULATED, RUN_PRELOADS, SYSROOT

# Whether each signs return addresses. Real hardware is what it is.
PROCESSORS = {"max,pauth-impdef=on": True, "cortex-a72": False} if EMULATED else {"": None}

# qemu maps below 2^39, where Linux maps near 2^48. With this base, all that the host maps near 2^47 appears near 2^48.
# Only a program that is linked to lie above 2^47 can start so, and its children are not.
HIGH_FLAGS = ("-fPIE", "-no-pie", "-Wl,-Ttext-segment=0xaaaa00000000") if EMULATED else ()
HIGH = {"QEMU_GUEST_BASE": -2**47, "QEMU_UNSET_ENV": "QEMU_GUEST_BASE"} if EMULATED else {}

PAGE_SIZE = int(EMULATED and os.environ.get("QEMU_PAGESIZE") or os.sysconf("SC_PAGE_SIZE"))


def allow_symbolizer():
    """For the rest of a scenario that needs names to be kept. Its programs then see a child end that is not theirs."""
    if EMULATED:
        RUN_PRELOADS.append(str(build("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", source_file("plain_clone.c"))))


def emulate_shell():
    """For the rest of a scenario whose programs start /bin/sh, into which the runtime must be loaded."""
    if EMULATED:
        new_mount_namespace = 0x20000
        assert ctypes.CDLL(None).unshare(new_mount_namespace) == 0
        execute("mount", "--bind", shutil.which("dash", path=f"{SYSROOT}/bin:{SYSROOT}/usr/bin"), "/bin/sh")


class SystemCalls:
    """qemu has no seccomp, but lists the calls of a program that is given `env`, in a file for each thread."""

    def __init__(self):
        self.folder = fresh().parent
        self.env = {"QEMU_LOG": "strace,tid", "QEMU_LOG_FILENAME": self.folder / "%d"} if EMULATED else {}

    def after(self, name):
        """What the one thread that has made this call did after its last."""
        threads = [re.findall(r"^\d+ (\w+)\(", log.read_text(errors="replace"), re.M) for log in self.folder.iterdir()]
        (calls,) = [calls for calls in threads if name in calls]
        return calls[len(calls) - calls[::-1].index(name):]
