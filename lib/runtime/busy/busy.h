/*
 * Busy and idle time without a timeline. Records come in any order, so they wait until their source
 * says that no earlier one can follow. All of this is safe on any thread.
 */
#ifndef RUNTIME_BUSY_BUSY_H
#define RUNTIME_BUSY_BUSY_H

#include "cct/format/device.h"
#include "lib/runtime/busy/work.h"

/*
 * Adds `count` operations, which may be none. Then it charges all the work on this interface's
 * devices that started before `settled_ns`: the source promises that it has added all of that.
 */
void busy_add(enum cct_device_api api, const struct busy_work *work, size_t count,
              uint64_t settled_ns);

/*
 * The same promise for one device, whose clock is its own. `lag_ns`, modulo 2^64, is how far that
 * has fallen behind the monotonic one.
 */
void busy_settle_device(enum cct_device_api api, uint32_t ordinal, uint64_t settled_ns,
                        uint64_t lag_ns);

/* For an ending, once the sources have been flushed: charges the rest. The wait has a bound. */
void busy_settle_for_good(void);

#endif
