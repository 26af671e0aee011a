#include "config/sizes.h"

#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/grow.h"
#include "base/text.h"
#include "template/value.h"

#define TIER "Standard_"
#define D_COUNTS "2 4 8 16 32 48 64"
#define E_COUNTS "2 4 8 16 20 32 48"

enum {
    SKU_NUMBER_LIMIT = 1000000
};

/* A name is a family, a count of vCPUs and an ending. Within a series, memory follows the count. */
static const struct series {
    const char *family;
    const char *counts;
    const char *endings;
    int vcpus_per_core;
    double gib_per_vcpu;
    int vcpus_per_gpu; /* 0: none. A part of a GPU counts as one */
} all_series[] = {
    {"F", "1 2 4 8 16", "- s", 1, 2, 0},
    {"F", D_COUNTS " 72", "s_v2", 2, 2, 0},
    {"F", D_COUNTS, "als_v6", 1, 2, 0},
    {"F", D_COUNTS, "as_v6", 1, 4, 0},
    {"F", D_COUNTS, "ams_v6", 1, 8, 0},
    {"FX", "4 12 24 36 48", "mds", 2, 21, 0},
    {"D", D_COUNTS, "_v3 s_v3 _v4 s_v4 d_v4 ds_v4", 2, 4, 0},
    {"D", D_COUNTS " 96", "a_v4 as_v4 _v5 s_v5 d_v5 ds_v5 as_v5 ads_v5", 2, 4, 0},
    {"D", D_COUNTS " 96", "s_v6 ds_v6 as_v6 ads_v6", 2, 4, 0},
    {"D", D_COUNTS " 96", "ls_v5 lds_v5 ls_v6 lds_v6 als_v6 alds_v6", 2, 2, 0},
    {"E", E_COUNTS, "_v3 s_v3 _v4 s_v4 d_v4 ds_v4", 2, 8, 0},
    {"E", E_COUNTS " 64", "a_v4 as_v4 _v5 s_v5 d_v5 ds_v5 as_v5 ads_v5", 2, 8, 0},
    {"E", E_COUNTS " 64", "s_v6 ds_v6 as_v6 ads_v6", 2, 8, 0},
    {"E", D_COUNTS, "bs_v5 bds_v5", 2, 8, 0},
    {"E", "64", "_v3 s_v3 i_v3 is_v3", 2, 6.75, 0},
    {"E", "64", "_v4 s_v4 d_v4 ds_v4", 2, 7.875, 0},
    {"E", "80", "is_v4 ids_v4", 2, 6.3, 0},
    {"E", "96", "a_v4 as_v4 _v5 s_v5 d_v5 ds_v5 as_v5 ads_v5", 2, 7, 0},
    {"NC", "6 12 24", "s_v3", 1, 112.0 / 6, 6},
    {"NC", "24", "rs_v3", 1, 112.0 / 6, 6},
    {"NC", "4 8", "as_T4_v3", 1, 7, 16},
    {"NC", "16 64", "as_T4_v3", 1, 6.875, 16},
    {"NC", "24 48 96", "ads_A100_v4", 1, 220.0 / 24, 24},
    {"NC", "40", "ads_H100_v5", 1, 8, 40},
    {"NC", "80", "adis_H100_v5", 1, 8, 40},
    {"ND", "40", "rs_v2", 1, 672.0 / 40, 5},
    {"ND", "96", "asr_v4", 1, 900.0 / 96, 12},
    {"ND", "96", "amsr_A100_v4 isr_H100_v5", 1, 1900.0 / 96, 12},
    {"ND", "96", "isr_H200_v5 isr_MI300X_v5", 1, 1850.0 / 96, 12},
    {"NV", "12 24 48", "s_v3", 2, 112.0 / 12, 12},
    {"NV", "4 8 16 32", "as_v4", 2, 3.5, 32},
    {"NV", "6 12", "ads_A10_v5", 2, 55.0 / 6, 36},
    {"NV", "18 36 72", "ads_A10_v5", 2, 440.0 / 36, 36},
    {"NV", "36", "adms_A10_v5", 2, 880.0 / 36, 36},
};

/* HB120-32rs_v3 is an HB120rs_v3 with all of its memory and only 32 of its cores. */
static const struct hpc_series {
    const char *stem;
    const char *ending;
    const char *fewer_cores;
    int cores;
    double memory_gib;
} hpc_series[] = {
    {"HC44", "rs", "16 32", 44, 352},
    {"HB120", "rs_v2", "16 32 64 96", 120, 456},
    {"HB120", "rs_v3", "16 32 64 96", 120, 456},
    {"HB176", "rs_v4", "24 48 96 144", 176, 768},
    {"HX176", "rs", "24 48 96 144", 176, 1408},
};

/* Up to D_v2 and DS_v2, the number in a name is not a count. */
static const struct numbered_size {
    const char *number;
    int vcpus;
    double memory_gib;
} d_v2_sizes[] = {
    {"1", 1, 3.5}, {"2", 2, 7},   {"3", 4, 14},  {"4", 8, 28},    {"5", 16, 56},
    {"11", 2, 14}, {"12", 4, 28}, {"13", 8, 56}, {"14", 16, 112}, {"15", 20, 140},
};

static bool is_listed(const char *words, const char *word, size_t len)
{
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t word_length = strcspn(at, " ");

        if (word_length == len && strncasecmp(at, word, len) == 0)
            return true;
        at += word_length;
    }
    return false;
}

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return text && strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* What follows the count, or NULL if it is not one of those listed. */
static const char *after_count(const char *text, const char *counts, int *count)
{
    size_t len = text ? strspn(text, "0123456789") : 0;

    if (len == 0 || !is_listed(counts, text, len))
        return NULL;
    *count = (int)strtol(text, NULL, 10);
    return text + len;
}

static bool is_in_series(const struct series *series, const char *name, struct vm_size *size)
{
    int vcpus = 0;
    const char *ending = after_count(after(name, series->family), series->counts, &vcpus);

    if (ending && *ending == '\0')
        ending = "-";
    if (!ending || !is_listed(series->endings, ending, strlen(ending)))
        return false;
    /* Every size here has a whole number of GiB, which a rounded quotient can just miss. */
    *size = (struct vm_size){vcpus, series->vcpus_per_core,
                             (int)(vcpus * series->gib_per_vcpu + 0.5), 0};
    if (series->vcpus_per_gpu > 0)
        size->gpus = (vcpus + series->vcpus_per_gpu - 1) / series->vcpus_per_gpu;
    return true;
}

static bool is_in_hpc_series(const struct hpc_series *series, const char *name,
                             struct vm_size *size)
{
    const char *ending = after(name, series->stem);
    int cores = series->cores;

    if (after(ending, "-"))
        ending = after_count(ending + 1, series->fewer_cores, &cores);
    if (!ending || strcasecmp(ending, series->ending) != 0)
        return false;
    *size = (struct vm_size){cores, 1, series->memory_gib, 0};
    return true;
}

static bool is_d_v2(const char *name, struct vm_size *size)
{
    const char *number = after(name, after(name, "DS") ? "DS" : "D");

    for (size_t i = 0; i < COUNT_OF(d_v2_sizes); i++) {
        const char *ending = after(number, d_v2_sizes[i].number);

        if (ending && strcasecmp(ending, "_v2") == 0) {
            *size = (struct vm_size){d_v2_sizes[i].vcpus, 1, d_v2_sizes[i].memory_gib, 0};
            return true;
        }
    }
    return false;
}

bool sizes_find_built_in(const char *name, struct vm_size *size)
{
    name = after(name, TIER);
    for (size_t i = 0; i < COUNT_OF(all_series); i++)
        if (is_in_series(&all_series[i], name, size))
            return true;
    for (size_t i = 0; i < COUNT_OF(hpc_series); i++)
        if (is_in_hpc_series(&hpc_series[i], name, size))
            return true;
    return is_d_v2(name, size);
}

/* The first object of the list whose "name" is this. */
static struct json_object *find_named(struct json_object *list, const char *name)
{
    size_t count = json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;

    for (size_t i = 0; i < count; i++) {
        struct json_object *item = json_object_array_get_idx(list, i);
        const char *its = json_object_get_string(json_object_object_get(item, "name"));

        if (its && strcasecmp(its, name) == 0)
            return item;
    }
    return NULL;
}

static double capability(struct json_object *sku, const char *name, double fallback)
{
    struct json_object *item = find_named(json_object_object_get(sku, "capabilities"), name);
    const char *text = json_object_get_string(json_object_object_get(item, "value"));
    double value = 0;

    return text && template_to_number(text, &value) && value <= SKU_NUMBER_LIMIT ? value : fallback;
}

bool sizes_find_sku(struct json_object *skus, const char *name, struct vm_size *size)
{
    /* The REST API wraps the list that the az command prints. */
    struct json_object *wrapped = json_object_object_get(skus, "value");
    struct json_object *sku = find_named(wrapped ? wrapped : skus, name);

    *size = (struct vm_size){
        .vcpus = (int)capability(sku, "vCPUsAvailable", capability(sku, "vCPUs", 0)),
        .vcpus_per_core = (int)capability(sku, "vCPUsPerCore", 1),
        .memory_gib = capability(sku, "MemoryGB", 0),
        .gpus = (int)capability(sku, "GPUs", 0),
    };
    return size->vcpus > 0 && size->memory_gib > 0;
}
