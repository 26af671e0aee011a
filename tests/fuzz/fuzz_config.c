/* Any text is a consistent configuration or an error that names the file, and any text that can
 * be quoted reads back unchanged. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config/config.h"
#include "template/value.h"

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_config(const char *text)
{
    /* The fuzzer must not be led to open files. */
    enum config_scope scope =
        strcasestr(text, "FormulaFile") ? CONFIG_WITHOUT_FORMULAS : CONFIG_WHOLE;
    struct error err = {""};
    struct config *config = config_parse(text, "/fuzz.conf", scope, &err);

    require(config || text_starts_with(err.text, "/fuzz.conf:"));
    for (size_t i = 0; config && i < config->names.count; i++) {
        const struct array_config *array = &config->arrays[config_array_of_name(config, i)];

        require(config_find_name(config, config->names.names[i]) == (int)i);
        require(i - array->first_name < array->name_count);
        require((size_t)array->max_count <= array->name_count && array->pool_count > 0);
    }
    config_destroy(config);
}

static void check_quoting(const char *text)
{
    struct buf file = {0};

    buf_puts(&file, "[cluster c]\nKey = ");
    if (config_quote(&file, text, NULL) == 0) {
        struct template_section *root = template_parse(buf_text(&file), "quoted", NULL);

        require(root != NULL);
        char *value = template_text(template_find(&root->children[0], "Key"), NULL);
        require(value && text_equal(value, text));
        free(value);
        template_destroy(root);
    }
    buf_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);

    require(text != NULL);
    check_config(text);
    check_quoting(text);
    free(text);
    return 0;
}
