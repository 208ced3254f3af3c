/* The client API's functions, files and lines. */
#include "lib/api/profile.h"
#include "lib/common/plugin/namer.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/plugin_loader.h"

#include <stdlib.h>
#include <string.h>

static const struct namer_functions *_Atomic functions;

struct naming {
    gpucct_profile_t *profile;
    gpucct_handle_t handle;
    bool is_own;
    const gpucct_frame_t *frames;
    int count;
};

static void find_frames(void *data)
{
    struct naming *naming = data;
    gpucct_profile_t *profile = naming->profile;
    profile->close_namer = functions->close;
    if (!profile->namer)
        profile->namer = functions->open(&profile->file, naming->is_own);
    if (profile->namer)
        naming->count = functions->frames(profile->namer, naming->handle, &naming->frames);
}

/* As profile_enter. The library is loaded first: the loader's lock must not wait for ours. */
static int enter_named(struct naming *naming, gpucct_profile_t *profile, gpucct_handle_t handle)
{
    struct cct_error error;
    *naming = (struct naming){profile, handle, profile == GPUCCT_SELF, NULL, -ENOMEM};
    if (!functions)
        functions = plugin_load(NAMER_FILE, NAMER_SYMBOL, &error);
    if (!functions) {
        WARN_ONCE("there will be no names: %s", error.text);
        return -ELIBACC;
    }
    int result = profile_enter(&naming->profile, handle);
    if (result != 0)
        return result;
    plugin_run(find_frames, naming);
    return naming->count < 0 ? profile_leave(naming->profile, naming->count) : 0;
}

EXPORTED int gpucct_depth(gpucct_profile_t *profile, gpucct_handle_t handle)
{
    KEEP_ERRNO;
    struct naming naming;
    int result = enter_named(&naming, profile, handle);
    return result != 0 ? result : profile_leave(naming.profile, naming.count);
}

EXPORTED int gpucct_frame(gpucct_profile_t *profile, gpucct_handle_t handle, int index,
                          gpucct_frame_t *frame)
{
    KEEP_ERRNO;
    struct naming naming;
    int result = index >= 0 ? enter_named(&naming, profile, handle) : -EINVAL;
    if (result != 0)
        return result;
    result = index < naming.count ? struct_give(frame, SIZE_THROUGH(gpucct_frame_t, is_gpu_call),
                                                &naming.frames[index], sizeof *frame)
                                  : -ERANGE;
    return profile_leave(naming.profile, result);
}

/* Returns the length of the text, for the caller to free; or a negative errno. */
static int describe(gpucct_profile_t *profile, gpucct_handle_t handle, char **text)
{
    struct naming naming;
    size_t length;
    int result = enter_named(&naming, profile, handle);
    if (result != 0)
        return result;
    FILE *out = open_memstream(text, &length);
    for (int i = 0; out && i < naming.count; i++) {
        const gpucct_frame_t *frame = &naming.frames[i];
        fprintf(out, "#%-2d %s", i, frame->function);
        if (frame->file[0])
            fprintf(out, " at %s:%u", frame->file, frame->line);
        fputc('\n', out);
    }
    return profile_leave(naming.profile, out && fclose(out) == 0 ? (int)length : -ENOMEM);
}

EXPORTED int gpucct_print(gpucct_profile_t *profile, gpucct_handle_t handle, FILE *out)
{
    KEEP_ERRNO;
    char *text = NULL;
    int result = out ? describe(profile, handle, &text) : -EINVAL;
    if (result >= 0)
        result = text && fputs(text, out) >= 0 ? 0 : -EIO;
    free(text);
    return result;
}

EXPORTED int gpucct_format(gpucct_profile_t *profile, gpucct_handle_t handle, char *text,
                           size_t size)
{
    KEEP_ERRNO;
    char *whole = NULL;
    int length = text || size == 0 ? describe(profile, handle, &whole) : -EINVAL;
    if (length >= 0 && whole)
        snprintf(text, size, "%s", whole);
    free(whole);
    return length;
}

static int own_line(gpucct_profile_t *profile, gpucct_handle_t handle, gpucct_frame_t *frame)
{
    int result = 0;
    *frame = (gpucct_frame_t){.size = sizeof *frame, .is_gpu_call = true};
    for (int index = 0; result == 0 && frame->is_gpu_call; index++)
        result = gpucct_frame(profile, handle, index, frame);
    return result == -ERANGE || (result == 0 && frame->line == 0) ? -ENODATA : result;
}

EXPORTED int gpucct_same_line(gpucct_profile_t *profile, gpucct_handle_t a, gpucct_handle_t b)
{
    gpucct_frame_t first;
    gpucct_frame_t second;
    int result = own_line(profile, a, &first);
    int other = own_line(profile, b, &second);
    if (result != 0 || other != 0)
        return result == 0 || other == -EINVAL ? other : result;
    return first.line == second.line && strcmp(first.file, second.file) == 0;
}
