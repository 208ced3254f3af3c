/* A thread that shows other nodes that the profile is in use, and notices when it is removed. */
#ifndef RUNTIME_OUTPUT_HEARTBEAT_H
#define RUNTIME_OUTPUT_HEARTBEAT_H

void heartbeat_start(void);

#endif
