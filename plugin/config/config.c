/* Finds the file, checks its outline, and answers questions about the result. */
#include "config/config.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/textfile.h"
#include "config/sections.h"

#define USUAL_SLURM_CONF "/etc/slurm/slurm.conf"

enum {
    FILE_SIZE_LIMIT = 1024 * 1024,
    NODE_SECTION_LIMIT = 256,
};

static const struct template_section *find_cluster(struct reader *reader,
                                                   const struct template_section *root)
{
    const struct template_section *cluster = NULL;

    for (size_t i = 0; i < root->child_count; i++) {
        const struct template_section *section = &root->children[i];

        if (!template_is_kind(section, "cluster"))
            continue;
        if (cluster)
            reader_fail_at(reader, section->line,
                           "a file describes one cluster, and line %d already starts one",
                           cluster->line);
        else if (*section->name == '\0')
            reader_fail_at(reader, section->line, "the cluster needs a name: [cluster NAME]");
        cluster = section;
    }
    if (!cluster)
        reader_fail_at(reader, 1, "there is no [cluster NAME] section");
    return cluster;
}

static void refuse_stray_arrays(struct reader *reader, const struct template_section *section,
                                const struct template_section *cluster)
{
    for (size_t i = 0; i < section->child_count; i++) {
        const struct template_section *child = &section->children[i];

        if (section != cluster && template_is_kind(child, "nodearray"))
            reader_fail_at(reader, child->line,
                           "a [[nodearray NAME]] has two brackets and belongs under [cluster]");
        refuse_stray_arrays(reader, child, cluster);
    }
}

static void check_nodes(struct reader *reader, const struct template_section *cluster)
{
    for (size_t i = 0; i < cluster->child_count && !reader->failed; i++) {
        const struct template_section *node = &cluster->children[i];

        if (i == NODE_SECTION_LIMIT)
            reader_fail_at(reader, node->line, "a cluster has at most %d nodes and nodearrays",
                           NODE_SECTION_LIMIT);
        if (template_is_kind(node, "parameters") || template_is_kind(node, "parameter"))
            continue;
        if (!template_is_kind(node, "nodearray") && !template_is_kind(node, "node"))
            reader_fail_at(reader, node->line,
                           "unknown section [[%.40s]]; a cluster holds [[nodearray NAME]] and "
                           "[[node NAME]]",
                           node->kind);
        for (size_t j = 0; j < i; j++)
            if (strcasecmp(cluster->children[j].name, node->name) == 0)
                reader_fail_at(reader, node->line, "%s is already defined on line %d", node->name,
                               cluster->children[j].line);
    }
}

static void read_arrays(struct reader *reader, struct config *config,
                        const struct template_section *cluster, enum config_scope scope)
{
    config->arrays = calloc(cluster->child_count + 1, sizeof *config->arrays);
    if (!config->arrays)
        reader_no_memory(reader);
    for (size_t i = 0; i < cluster->child_count && !reader->failed; i++) {
        const struct template_section *node = &cluster->children[i];

        if (template_is_kind(node, "nodearray") && strcasecmp(node->name, "defaults") != 0) {
            reader_enter_array(reader, cluster, node);
            config_read_array(reader, config, scope);
        }
    }
    if (config->array_count == 0)
        reader_fail_at(reader, cluster->line, "cluster %s has no [[nodearray NAME]] for Slurm",
                       cluster->name);
}

/* Arrays are sized one by one, so a cluster-wide cap holds only if it can never be reached. */
static void check_cluster_limits(struct reader *reader, const struct config *config)
{
    int limit = INT32_MAX;
    int total = 0;

    config_refuse_core_limit(reader);
    reader_integer(reader, "MaxCount", 0, INT32_MAX, &limit);
    for (size_t i = 0; i < config->array_count && !reader->failed; i++)
        total += config->arrays[i].max_count;
    if (total > limit)
        reader_fail(reader, "MaxCount",
                    "a limit that arrays share is not supported; theirs add up to %d", total);
}

static void read_config(struct reader *reader, struct config *config,
                        const struct template_section *root, enum config_scope scope)
{
    const struct template_section *cluster = find_cluster(reader, root);

    if (!cluster)
        return;
    refuse_stray_arrays(reader, root, cluster);
    check_nodes(reader, cluster);
    config_check_spelling(reader, root);
    config->path = reader_format(reader, "%s", reader->path);
    reader_enter_cluster(reader, cluster);
    config_read_cluster(reader, config);
    read_arrays(reader, config, cluster, scope);
    reader_enter_cluster(reader, cluster);
    check_cluster_limits(reader, config);
}

struct config *config_parse(const char *text, const char *path, enum config_scope scope,
                            struct error *err)
{
    struct template_section *root = template_parse(text, path, err);
    struct reader reader = {.path = path, .err = err};

    if (!root)
        return NULL;
    struct config *config = calloc(1, sizeof *config);
    if (config)
        read_config(&reader, config, root, scope);
    else
        reader_no_memory(&reader);
    template_destroy(root);
    if (!reader.failed)
        return config;
    config_destroy(config);
    return NULL;
}

void config_default_path(struct buf *path)
{
    const char *ours = getenv("WARMPOOL_CONF");
    const char *slurm = getenv("SLURM_CONF");

    if (ours && *ours) {
        buf_puts(path, ours);
        return;
    }
    if (!slurm || !*slurm)
        slurm = USUAL_SLURM_CONF;
    const char *slash = strrchr(slurm, '/');
    buf_add(path, slurm, slash ? (size_t)(slash + 1 - slurm) : 0);
    buf_puts(path, CONFIG_FILE_NAME);
}

struct config *config_load(const char *path, enum config_scope scope, struct error *err)
{
    struct config *config = NULL;
    struct buf chosen = {0};
    char *text = NULL;

    if (path)
        buf_puts(&chosen, path);
    else
        config_default_path(&chosen);
    if (chosen.failed)
        error_no_memory(err);
    else
        text = textfile_read(buf_text(&chosen), FILE_SIZE_LIMIT, err);
    if (text)
        config = config_parse(text, buf_text(&chosen), scope, err);
    free(text);
    buf_free(&chosen);
    return config;
}

static void clear_array(struct array_config *array)
{
    free(array->name);
    free(array->machine_type);
    free(array->partition);
    config_clear_vm(array);
    formula_destroy(array->formula);
    free(array->formula_text);
    free(array->formula_origin);
}

void config_destroy(struct config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config->array_count; i++)
        clear_array(&config->arrays[i]);
    for (size_t i = 0; i < config->pool_count; i++)
        free(config->pools[i].id);
    free(config->arrays);
    free(config->pools);
    strmap_free(&config->name_index);
    hostlist_names_free(&config->names);
    free(config->path);
    free(config->cluster);
    free(config->batch_endpoint);
    free(config->batch_account);
    config_clear_auth(&config->auth);
    free(config->batch_key_file);
    free(config->subscription_id);
    free(config->batch_api_version);
    free(config->batch_ca_file);
    free(config->state_dir);
    free(config->store_path);
    free(config->socket_path);
    free(config->agent_address);
    free(config->metrics_address);
    free(config->munge_socket);
    free(config->placeholder_address);
    config_clear_node(&config->node);
    free(config->site_resume_program);
    free(config->site_suspend_program);
    free(config->site_resume_fail_program);
    free(config->site_prolog_program);
    free(config->alert_program);
    free(config);
}

int config_find_name(const struct config *config, const char *name)
{
    return (int)(uintptr_t)strmap_get(&config->name_index, name) - 1;
}

int config_find_pool(const struct config *config, const char *id)
{
    for (size_t i = 0; i < config->pool_count; i++)
        if (strcasecmp(config->pools[i].id, id) == 0)
            return (int)i;
    return -1;
}

int config_find_array(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->array_count; i++)
        if (strcasecmp(config->arrays[i].name, name) == 0)
            return (int)i;
    return -1;
}

size_t config_array_of_name(const struct config *config, size_t name)
{
    size_t array = 0;

    while (array + 1 < config->array_count && name >= config->arrays[array + 1].first_name)
        array++;
    return array;
}

int config_quote(struct buf *out, const char *value, struct error *err)
{
    return template_quote(out, value, err);
}
