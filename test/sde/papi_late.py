"""Loads libpapi while it runs, as Python's bindings do, and prints its allocations as PAPI reads them."""

import ctypes
import sys

driver = ctypes.CDLL("libcuda.so.1")
context = ctypes.c_void_p()


def allocate():
    assert driver.cuInit(0) == 0 and driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxSetCurrent(context) == 0
    assert driver.cuMemAlloc_v2(ctypes.byref(ctypes.c_uint64()), ctypes.c_size_t(8)) == 0


for _ in range(int(sys.argv[3])):
    allocate()
papi = ctypes.CDLL(sys.argv[1])
major, minor = map(int, sys.argv[2].split(".")[:2])
version = major << 24 | minor << 16
events, value = ctypes.c_int(-1), ctypes.c_longlong()
assert papi.PAPI_library_init(version) == version and papi.PAPI_create_eventset(ctypes.byref(events)) == 0
assert papi.PAPI_add_named_event(events, b"sde:::gpucct::allocs") == 0 and papi.PAPI_start(events) == 0
for _ in range(2):
    assert papi.PAPI_read(events, ctypes.byref(value)) == 0
    print(value.value)
    allocate()
