/* Marks the few symbols that a library shows. Its version script lists them too. */
#ifndef COMMON_ELF_EXPORT_H
#define COMMON_ELF_EXPORT_H

#define EXPORTED __attribute__((visibility("default")))

#endif
