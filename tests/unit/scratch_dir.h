/* scratch_dir.h - run a test in a directory of its own: give these as .init and .fini */
#ifndef WARMPOOL_TESTS_SCRATCH_DIR_H
#define WARMPOOL_TESTS_SCRATCH_DIR_H

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch_dir[] = "/tmp/warmpool-test-XXXXXX";

static inline void scratch_enter(void)
{
    cr_assert_not_null(mkdtemp(scratch_dir));
    cr_assert_eq(chdir(scratch_dir), 0);
}

static inline int scratch_remove(const char *path, const struct stat *status, int type,
                                 struct FTW *at)
{
    (void)status;
    (void)type;
    (void)at;
    return remove(path);
}

static inline void scratch_leave(void)
{
    nftw(scratch_dir, scratch_remove, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void scratch_write(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");

    cr_assert_not_null(file);
    fputs(text, file);
    cr_assert_eq(fclose(file), 0);
}

#endif
