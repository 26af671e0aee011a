warmpool_SOURCES += \
	plugin/cli/ask.c plugin/cli/ask.h \
	plugin/cli/controls.c \
	plugin/cli/why.c
