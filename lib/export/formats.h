/* Every format of `gpucct export`. */
#ifndef EXPORT_FORMATS_H
#define EXPORT_FORMATS_H

#include "lib/export/common/exporter.h"

/* Ends with NULL. */
extern const struct exporter *const exporters[];

#endif
