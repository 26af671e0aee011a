#include "agent/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/textfile.h"

enum {
    BOOT_ID_FILE_LIMIT = 256,
    /* Columns of the first line of /proc/stat. The guest times after them are counted twice. */
    COLUMN_IDLE = 3,
    COLUMN_WAITING = 4,
    COLUMN_COUNT = 8,
    SAMPLE_TICKS = 100, /* fewer would give a reading that is mostly rounding */
};

int machine_boot_id(const char *path, char boot_id[BOOT_ID_SIZE], struct error *err)
{
    char *text = textfile_read(path, BOOT_ID_FILE_LIMIT, err);
    int rc = 0;

    if (!text)
        return -1;
    text[strcspn(text, "\r\n")] = '\0';
    text_make_printable(text);
    if (!*text || !text_copy(boot_id, BOOT_ID_SIZE, text))
        rc = error_set(err, "%s: a boot id has 1 to %d characters", path, BOOT_ID_SIZE - 1);
    free(text);
    return rc;
}

int machine_cpus(void)
{
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

long machine_memory_mb(void)
{
    return sysconf(_SC_PHYS_PAGES) / (1024L * 1024 / sysconf(_SC_PAGESIZE));
}

static bool sample(const char *stat_path, struct cpu_meter *now)
{
    FILE *file = fopen(stat_path, "re");
    char line[512];
    char *next = line + strlen("cpu ");
    bool found;

    if (!file)
        return false;
    found = fgets(line, sizeof line, file) && text_starts_with(line, "cpu ");
    fclose(file);
    for (int column = 0; found && column < COLUMN_COUNT; column++) {
        unsigned long long ticks = strtoull(next, &next, 10);

        now->total += ticks;
        if (column != COLUMN_IDLE && column != COLUMN_WAITING)
            now->busy += ticks;
    }
    return found;
}

double cpu_meter_read(struct cpu_meter *meter, const char *stat_path)
{
    struct cpu_meter now = {0};

    if (sample(stat_path, &now) && now.total >= meter->total + SAMPLE_TICKS) {
        double share =
            ((double)now.busy - (double)meter->busy) / (double)(now.total - meter->total);

        /* The kernel's count of waiting time can go down. */
        now.reading = share < 0 ? 0 : share > 1 ? 1 : share;
        now.has_reading = meter->total > 0;
        *meter = now;
    }
    return meter->has_reading ? meter->reading : -1;
}
