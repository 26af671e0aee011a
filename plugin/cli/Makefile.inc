bin_PROGRAMS += warmpool
warmpool_SOURCES = \
	plugin/cli/cli.c plugin/cli/cli.h \
	plugin/cli/cmd_config.c \
	plugin/cli/cmd_generate.c \
	plugin/cli/display.c plugin/cli/display.h \
	plugin/cli/main.c \
	plugin/cli/nodes.c \
	plugin/cli/source.c plugin/cli/source.h \
	plugin/cli/terminal.c plugin/cli/terminal.h \
	plugin/cli/when.c plugin/cli/when.h \
	plugin/cli/status.c
warmpool_LDADD = libcloud.a libstore.a libreportwire.a libwire.a libmodel.a libcontrol.a \
	libconfig.a libtemplate.a libformula.a libbase.a $(SQLITE_LIBS) $(SMARTCOLS_LIBS) $(JSON_LIBS) \
	$(CURL_LIBS) $(CRYPTO_LIBS) $(EVENT_LIBS) $(ZLIB_LIBS)

include plugin/cli/formula.inc
include plugin/cli/reports.inc
include plugin/cli/pool.inc
include plugin/cli/doctor.inc
include plugin/cli/controls.inc
include plugin/cli/simulate.inc
