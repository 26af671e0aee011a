bin_PROGRAMS += warmpool
warmpool_SOURCES = \
	plugin/cli/cli.c plugin/cli/cli.h \
	plugin/cli/main.c
warmpool_LDADD = libbase.a $(JSON_LIBS)
