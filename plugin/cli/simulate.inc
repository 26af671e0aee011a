warmpool_SOURCES += \
	plugin/cli/simulate.c plugin/cli/simulate.h \
	plugin/cli/simulate_chart.c \
	plugin/cli/simulate_config.c \
	plugin/cli/simulate_options.c \
	plugin/cli/simulate_print.c \
	plugin/cli/progress.c plugin/cli/progress.h \
	plugin/cli/workload_file.c plugin/cli/workload_file.h
