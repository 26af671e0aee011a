#include "sandbox/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/grow.h"
#include "base/log.h"
#include "base/text.h"

enum {
    PARENT_LIMIT = 40, /* sockets live deep inside, and their paths have 107 bytes at most */
    OPEN_DIRECTORIES = 16,
};

/* In a sandbox that root runs, other users can submit jobs, as on a real cluster. */
static const struct {
    const char *name;
    mode_t mode;
} subdirectories[] = {
    {"control", 0700}, {"log", 0755},   {"munge", 0755}, {"run", 0755},      {"shares", 0755},
    {"spool", 0755},   {"state", 0700}, {"vm", 0755},    {"warmpool", 0755},
};

/* The path goes into configuration files unquoted. */
static const char *choose_parent(void)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./";
    const char *wanted = getenv("TMPDIR");

    if (wanted && *wanted == '/' && strlen(wanted) <= PARENT_LIMIT
        && !wanted[strspn(wanted, plain)])
        return wanted;
    return "/tmp";
}

int directory_create(struct path *dir, struct error *err)
{
    const char *parent = choose_parent();

    *dir = path_join(parent, "warmpool.XXXXXX");
    if (!mkdtemp(dir->text)) {
        dir->text[0] = '\0';
        return error_set(err, "cannot create a directory in %s: %s", parent, strerror(errno));
    }
    if (chmod(dir->text, 0755) < 0)
        return error_set(err, "cannot open up %s: %s", dir->text, strerror(errno));
    for (size_t i = 0; i < COUNT_OF(subdirectories); i++) {
        struct path path = path_join(dir->text, subdirectories[i].name);

        if (files_make_directory(path.text, subdirectories[i].mode, err) < 0)
            return -1;
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status;
    (void)type;
    (void)where;
    if (remove(path) < 0 && errno != ENOENT)
        log_warning("cannot remove %s: %s", path, strerror(errno));
    return 0;
}

void directory_remove(const char *dir)
{
    nftw(dir, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

int directory_prepare_keep(const char *keep_dir, struct error *err)
{
    struct path inside = path_join(keep_dir, ".");

    if ((mkdir(keep_dir, 0777) < 0 && errno != EEXIST) || access(inside.text, W_OK | X_OK) < 0)
        return error_set(err, "cannot keep logs in %s: %s", keep_dir, strerror(errno));
    return 0;
}

static bool pour(FILE *from, FILE *to)
{
    char block[BUFSIZ];

    while (!feof(from) && !ferror(from) && !ferror(to))
        fwrite(block, 1, fread(block, 1, sizeof block, from), to);
    return !ferror(from) && !ferror(to);
}

static int copy_file(const char *from_dir, const char *to_dir, const char *name, struct error *err)
{
    struct path source = path_join(from_dir, name);
    struct path target = path_join(to_dir, name);
    FILE *from = fopen(source.text, "re");
    FILE *to = from ? fopen(target.text, "we") : NULL;
    bool copied = to && pour(from, to);

    if (to && fclose(to) != 0)
        copied = false;
    if (!copied)
        error_set(err, "cannot copy %s to %s: %s", name, to_dir, strerror(errno));
    if (from)
        fclose(from);
    return copied ? 0 : -1;
}

int directory_copy_logs(const char *dir, const char *keep_dir, struct error *err)
{
    struct path path = path_join(dir, "log");
    DIR *logs = opendir(path.text);
    const struct dirent *entry;
    int rc = 0;

    if (!logs)
        return 0;
    while (rc == 0 && (entry = readdir(logs)))
        if (entry->d_name[0] != '.' && entry->d_type != DT_DIR)
            rc = copy_file(path.text, keep_dir, entry->d_name, err);
    closedir(logs);
    return rc;
}
