/* What an array's VMs are made of: image, subnet, shares and the site's script. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "config/sections.h"

#define MOUNTS "cyclecloud.mounts."
#define NODE_SETUP "WarmPool.NodeSetup"

enum {
    MOUNT_LIMIT = 32,
    KEY_SIZE = 3 * TEMPLATE_KEY_SIZE,
};

/* A form that was left blank gives an empty value, which means none. */
static char *read_optional(struct reader *reader, const char *key)
{
    char *text = reader_text(reader, key, NULL);
    bool blank = !text || *text == '\0';

    free(text);
    return blank ? NULL : reader_word(reader, key, NULL);
}

static char *read_mount_field(struct reader *reader, const char *name, const char *field)
{
    char key[KEY_SIZE];

    TEXT_FORMAT(key, MOUNTS "%s.%s", name, field);
    return read_optional(reader, key);
}

static void read_mount(struct reader *reader, struct array_config *array, const char *name)
{
    char key[KEY_SIZE];
    bool disabled = false;

    for (size_t i = 0; i < array->mount_count; i++)
        if (strcasecmp(array->mounts[i].name, name) == 0)
            return;
    TEXT_FORMAT(key, MOUNTS "%s.disabled", name);
    reader_bool(reader, key, &disabled);
    if (disabled || reader->failed)
        return;
    if (array->mount_count == MOUNT_LIMIT) {
        reader_fail(reader, key, "an array has at most %d mounts", MOUNT_LIMIT);
        return;
    }
    struct mount_config *mount = &array->mounts[array->mount_count++];
    mount->name = reader_format(reader, "%s", name);
    mount->type = read_mount_field(reader, name, "type");
    mount->address = read_mount_field(reader, name, "address");
    mount->export_path = read_mount_field(reader, name, "export_path");
    mount->mountpoint = read_mount_field(reader, name, "mountpoint");
    mount->options = read_mount_field(reader, name, "options");
}

static void read_mounts(struct reader *reader, struct array_config *array)
{
    array->mounts = calloc(MOUNT_LIMIT, sizeof *array->mounts);
    if (!array->mounts)
        reader_no_memory(reader);
    for (size_t i = 0; i < reader->section->child_count; i++) {
        const struct template_section *child = &reader->section->children[i];

        for (size_t j = 0; j < child->attribute_count && !reader->failed; j++) {
            const char *key = child->attributes[j].key;
            char name[TEMPLATE_KEY_SIZE];

            if (!text_starts_with(key, MOUNTS))
                continue;
            key += strlen(MOUNTS);
            TEXT_FORMAT(name, "%.*s", (int)strcspn(key, "."), key);
            read_mount(reader, array, name);
        }
    }
}

void config_read_vm(struct reader *reader, struct array_config *array)
{
    array->image = read_optional(reader, "ImageId");
    if (!array->image)
        array->image = read_optional(reader, "ImageName");
    array->node_agent_sku = read_optional(reader, "WarmPool.NodeAgentSku");
    array->subnet_id = read_optional(reader, "SubnetId");
    array->node_setup = read_optional(reader, NODE_SETUP);
    if (array->node_setup && array->node_setup[0] != '/')
        reader_fail(reader, NODE_SETUP, "expected the absolute path of a script on the VM");
    read_mounts(reader, array);
}

void config_clear_vm(struct array_config *array)
{
    for (size_t i = 0; i < array->mount_count; i++) {
        struct mount_config *mount = &array->mounts[i];

        free(mount->name);
        free(mount->type);
        free(mount->address);
        free(mount->export_path);
        free(mount->mountpoint);
        free(mount->options);
    }
    free(array->mounts);
    free(array->image);
    free(array->node_agent_sku);
    free(array->subnet_id);
    free(array->node_setup);
}
