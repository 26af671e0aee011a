warmpool_SOURCES += \
	plugin/cli/pool.c plugin/cli/pool.h
