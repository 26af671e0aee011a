warmpool_SOURCES += \
	plugin/cli/ask.c plugin/cli/ask.h \
	plugin/cli/controls.c \
	plugin/cli/slurm_tool.c plugin/cli/slurm_tool.h \
	plugin/cli/teardown.c plugin/cli/teardown.h \
	plugin/cli/teardown_names.c \
	plugin/cli/teardown_pools.c \
	plugin/cli/why.c
