noinst_LIBRARIES += libemulator.a
libemulator_a_SOURCES = \
	plugin/sandbox/emulator.c plugin/sandbox/emulator.h plugin/sandbox/emulator_private.h \
	plugin/sandbox/emulator_auth.c \
	plugin/sandbox/emulator_books.c \
	plugin/sandbox/emulator_change.c \
	plugin/sandbox/emulator_fault.c \
	plugin/sandbox/emulator_metadata.c \
	plugin/sandbox/emulator_read.c \
	plugin/sandbox/emulator_reply.c
