/* Heat along a rod, on the first OpenCL device: the GPU work of the examples in this folder. */
#ifndef ROD_H
#define ROD_H

/* The first and the last cell are the rod's ends, which keep their values. */
void rod_open(int cells);
void rod_upload(const float *values, int first, int count);
void rod_download(float *values, int first, int count);
void rod_relax(void);

#endif
