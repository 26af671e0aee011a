#include "slurm/old_reason.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"

static const char joint[] = " : ";

static bool in_service(const struct name_view *view)
{
    return (view->power == NAME_STARTING || view->power == NAME_ON) && !view->down && !view->drained
           && !view->invalid && !view->power_down_requested;
}

const char *old_reason_skip(struct old_reason *old, const struct name_view *view,
                            const char *reason, time_t stamp)
{
    const char *text = reason ? reason : "";
    size_t length = strlen(text);

    if (in_service(view)) {
        *old = (struct old_reason){length, hash_bytes(HASH_START, text, length), stamp};
        return "";
    }
    if (old->length > 0 && length >= old->length && !view->drained
        && hash_bytes(HASH_START, text, old->length) == old->hash) {
        const char *rest = text + old->length;

        if (view->down && text_starts_with(rest, joint))
            return rest + strlen(joint);
        if (!view->down && *rest == '\0' && stamp == old->stamp)
            return "";
    }
    *old = (struct old_reason){0};
    return text;
}
