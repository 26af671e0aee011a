/* vm_env.h - the facts about this VM that the agent leaves in vm.env for jobs */
#ifndef WARMPOOL_SPANK_VM_ENV_H
#define WARMPOOL_SPANK_VM_ENV_H

#include "base/error.h"

enum {
    VM_ENV_COUNT = 4,
    VM_ENV_VALUE_SIZE = 256,
};

/* The only variables that the file can set. */
extern const char *const vm_env_names[VM_ENV_COUNT];

/* In the order of the names; empty for one that the file does not give. */
struct vm_env {
    char values[VM_ENV_COUNT][VM_ENV_VALUE_SIZE];
};

/* Other lines, and values that are too long or hold control characters, are passed over. */
void vm_env_parse(const char *text, struct vm_env *env);
/* Read DIR/vm.env. A missing file is no error: the node is not one of ours. Gives 0, or -1 with
 * env empty. */
int vm_env_read(const char *dir, struct vm_env *env, struct error *err);

#endif
