warmpool_SOURCES += \
	plugin/cli/events.c \
	plugin/cli/history.c plugin/cli/history.h
