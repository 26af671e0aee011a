/* sections.h - the steps that turn a template into a config. Private to config/. */
#ifndef WARMPOOL_CONFIG_SECTIONS_H
#define WARMPOOL_CONFIG_SECTIONS_H

#include "config/config.h"
#include "config/reader.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* Refuse every misspelt or misplaced WarmPool attribute under root. */
void config_check_spelling(struct reader *reader, const struct template_section *root);

/* Each reads the section that the reader has entered. */
void config_read_cluster(struct reader *reader, struct config *config);
void config_read_node(struct reader *reader, struct node_config *node);
void config_clear_node(struct node_config *node);
void config_read_auth(struct reader *reader, struct config *config);
void config_clear_auth(struct auth_config *auth);
/* A scheme and a host, like `example`. host may be NULL, or else has room for any host name. */
char *config_read_url(struct reader *reader, const char *key, const char *example, char *host);
/* Text that goes into a request's headers or query. */
char *config_read_token(struct reader *reader, const char *key, const char *fallback);
/* Appends to config->arrays, which must have room, unless the array is not Slurm's. */
void config_read_array(struct reader *reader, struct config *config, enum config_scope scope);
/* What a VM is made of: image, subnet, shares and the site's script. */
void config_read_vm(struct reader *reader, struct array_config *array);
void config_clear_vm(struct array_config *array);
void config_read_formula(struct reader *reader, struct array_config *array,
                         enum config_scope scope);
/* Ignoring a limit on spending would be worse than refusing it. */
void config_refuse_core_limit(struct reader *reader);

#endif
