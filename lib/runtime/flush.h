/* Lets the program ask every source for the device times that it is holding back. */
#ifndef RUNTIME_FLUSH_H
#define RUNTIME_FLUSH_H

/* A source calls this once, when its driver is up. */
void flush_register(void (*flush)(void));

void flush_sources(void);

#endif
