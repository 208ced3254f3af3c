/* Anonymous mappings, and an arena over them. */
#include "cct/base/pages.h"

#include <stdalign.h>
#include <sys/mman.h>

enum {
    BLOCK_SIZE = 64 * 1024
};

struct cct_arena_block {
    struct cct_arena_block *older;
    size_t size;
    alignas(max_align_t) unsigned char bytes[];
};

void *cct_pages_alloc(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *cct_pages_alloc_filled(size_t size)
{
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *cct_pages_resize(void *pages, size_t old_size, size_t new_size)
{
    if (!pages)
        return cct_pages_alloc(new_size);
    void *moved = mremap(pages, old_size, new_size, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}

void cct_pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

static size_t aligned(size_t size)
{
    return (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
}

bool cct_arena_make_room(struct cct_arena *arena, size_t size)
{
    struct cct_arena_block *block = arena->newest;
    size_t needed = sizeof *block + aligned(size);
    if (block && arena->used + needed <= block->size)
        return true;
    size_t block_size = needed > BLOCK_SIZE ? needed : BLOCK_SIZE;
    block = cct_pages_alloc(block_size);
    if (!block)
        return false;
    block->older = arena->newest;
    block->size = block_size;
    *arena = (struct cct_arena){.newest = block};
    return true;
}

void *cct_arena_alloc(struct cct_arena *arena, size_t size)
{
    if (!cct_arena_make_room(arena, size))
        return NULL;
    arena->used += aligned(size);
    return arena->newest->bytes + arena->used - aligned(size);
}

void cct_arena_free(struct cct_arena *arena)
{
    while (arena->newest) {
        struct cct_arena_block *block = arena->newest;
        arena->newest = block->older;
        cct_pages_free(block, block->size);
    }
}
