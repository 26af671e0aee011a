noinst_LIBRARIES += libcontrol.a
libcontrol_a_SOURCES = \
	plugin/control/agent_view.h plugin/control/cloud_view.h \
	plugin/control/report.c plugin/control/report.h
