/* lint_log.h - tells the log what the linter finds in the configured formulas */
#ifndef WARMPOOL_DAEMON_LINT_LOG_H
#define WARMPOOL_DAEMON_LINT_LOG_H

#include "config/config.h"

/* One warning for each finding, which starts with the file and the line to edit. */
void lint_log_config(const struct config *config);

#endif
