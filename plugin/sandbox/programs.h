/* programs.h - where the sandbox finds what it runs, and the environment they get */
#ifndef WARMPOOL_SANDBOX_PROGRAMS_H
#define WARMPOOL_SANDBOX_PROGRAMS_H

#include "sandbox/sandbox.h"

int programs_find(struct sandbox *sandbox, struct error *err);
/* Run argv, whose first word is a path, and give the start of its output. False if it failed. */
bool programs_output(const char *const *argv, char *text, size_t size);
/* Point this process and its children at the sandbox, and away from any other Slurm. */
int programs_set_environment(const struct sandbox *sandbox, const char *endpoint,
                             struct error *err);

#endif
