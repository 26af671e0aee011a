#include "spank/vm_env.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/textfile.h"

enum {
    FILE_SIZE_LIMIT = 16384
};

const char *const vm_env_names[VM_ENV_COUNT] = {"WARMPOOL_VM_ID", "WARMPOOL_POOL",
                                                "WARMPOOL_VM_SIZE", "WARMPOOL_SPOT"};

static void take_value(char *to, const char *value, size_t length)
{
    if (length > 0 && value[length - 1] == '\r')
        length--;
    if (length >= VM_ENV_VALUE_SIZE)
        return;
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)value[i] < ' ' || value[i] == 0x7f)
            return;
    text_format(to, VM_ENV_VALUE_SIZE, "%.*s", (int)length, value);
}

void vm_env_parse(const char *text, struct vm_env *env)
{
    *env = (struct vm_env){0};
    while (*text) {
        size_t length = strcspn(text, "\n");

        for (int i = 0; i < VM_ENV_COUNT; i++) {
            size_t name = strlen(vm_env_names[i]);

            if (text_starts_with(text, vm_env_names[i]) && text[name] == '=')
                take_value(env->values[i], text + name + 1, length - name - 1);
        }
        text += length + (text[length] == '\n');
    }
}

int vm_env_read(const char *dir, struct vm_env *env, struct error *err)
{
    char path[PATH_MAX];
    struct stat status;

    *env = (struct vm_env){0};
    if (!TEXT_FORMAT(path, "%s/vm.env", dir))
        return error_set(err, "the name of the agent's directory is too long");
    if (stat(path, &status) != 0)
        return errno == ENOENT ? 0 : error_set(err, "cannot read %s: %s", path, strerror(errno));
    /* Opening a FIFO would hang the job's launch. */
    if (!S_ISREG(status.st_mode))
        return error_set(err, "cannot read %s: it is not a regular file", path);
    char *text = textfile_read(path, FILE_SIZE_LIMIT, err);
    if (!text)
        return -1;
    vm_env_parse(text, env);
    free(text);
    return 0;
}
