/* Marks the few symbols that a library shows. Its version script lists them too. */
#ifndef RUNTIME_EXPORT_H
#define RUNTIME_EXPORT_H

#define EXPORTED __attribute__((visibility("default")))

#endif
