/* Says which GPU library the program used without gpucct, on standard error and in the profile. */
#ifndef RUNTIME_EVENTS_MISSED_H
#define RUNTIME_EVENTS_MISSED_H

#include "lib/common/elf/elf_module.h"

void missed_report(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same at exit, unless the library has attached us by then. Its first cause is the one kept. */
void missed_unless_attached(const struct dl_phdr_info *library, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void missed_note_attached(const struct dl_phdr_info *library);
void missed_report_suspects(void);

#endif
