/* Changes the first definition of a name, so that another tool's wrapper still gets every call. */
#include "lib/runtime/interpose/redirect.h"

#include "lib/runtime/os/loader.h"

#include <string.h>

enum {
    MAX_REDIRECTIONS = 64
};

static struct redirection {
    uintptr_t original;
    uintptr_t hook;
} redirections[MAX_REDIRECTIONS];
static unsigned redirection_count;

struct request {
    const char *name;
    uintptr_t hook;
    void *original;
    bool is_done;
};

static int change_definition(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct request *request = data;
    const ElfW(Sym) *symbol = elf_export(module, request->name);
    if (!symbol)
        return 0;
    uintptr_t original = module->dlpi_addr + symbol->st_value;
    memcpy(request->original, &original, sizeof original);
    request->is_done = module->dlpi_name[0] && redirection_count < MAX_REDIRECTIONS &&
                       elf_change_export(module, request->name, request->hook);
    if (request->is_done)
        redirections[redirection_count++] = (struct redirection){original, request->hook};
    return 1;
}

bool redirect(const char *name, void (*hook)(void), void *original)
{
    struct request request = {name, (uintptr_t)hook, original, false};
    loader_visit(change_definition, &request);
    return request.is_done;
}

/* ASan poisons its own table of a module's globals, whose words are relocated too. */
__attribute__((no_sanitize("address"))) static void change_import(const struct dl_phdr_info *module,
                                                                  const char *name,
                                                                  const uintptr_t *word,
                                                                  const void *data)
{
    (void)name, (void)data;
    /* A relocation may be an empty one, or that of a packed structure's member. */
    if ((uintptr_t)word == module->dlpi_addr || (uintptr_t)word % sizeof *word != 0)
        return;
    for (unsigned i = 0; i < redirection_count; i++) {
        if (*word == redirections[i].original)
            elf_store(module, word, redirections[i].hook);
    }
}

static int change_imports(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (!elf_segment_at(module, (uintptr_t)redirect))
        elf_visit_imports(module, "", change_import, NULL);
    return 0;
}

void redirect_imports(void)
{
    loader_visit(change_imports, NULL);
}
