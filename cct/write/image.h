/* Writes a whole profile at once, with one tight chunk for each table. */
#ifndef CCT_WRITE_IMAGE_H
#define CCT_WRITE_IMAGE_H

#include "cct/read/reader.h"

/* Takes the profile's copies. The checksums are made by reading it back. Returns 0 or an errno. */
int cct_image_write(const struct cct_profile *profile, int fd);

#endif
