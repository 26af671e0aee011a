/* directory.h - the one directory that holds every file of a sandbox */
#ifndef WARMPOOL_SANDBOX_DIRECTORY_H
#define WARMPOOL_SANDBOX_DIRECTORY_H

#include "agent/files.h"

/* With its subdirectories. Even after a failure, dir names whatever has to be removed. */
int directory_create(struct path *dir, struct error *err);
/* Follows no link. One that is gone already is no error. */
void directory_remove(const char *dir);
/* Create keep_dir if need be, and check that it can be written. */
int directory_prepare_keep(const char *keep_dir, struct error *err);
int directory_copy_logs(const char *dir, const char *keep_dir, struct error *err);

#endif
