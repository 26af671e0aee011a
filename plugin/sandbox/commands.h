/* commands.h - the subcommands of warmpool-sandbox. argv[0] is the subcommand's name. */
#ifndef WARMPOOL_SANDBOX_COMMANDS_H
#define WARMPOOL_SANDBOX_COMMANDS_H

/* Each gives the exit status. */
int sandbox_run(int argc, char **argv);
int sandbox_show_cloud(int argc, char **argv);
int sandbox_fault(int argc, char **argv);

#endif
