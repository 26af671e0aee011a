noinst_LIBRARIES += libcontrol.a
libcontrol_a_SOURCES = \
	plugin/control/agent_view.h plugin/control/cloud_view.h plugin/control/controller.h \
	plugin/control/command.c plugin/control/command.h \
	plugin/control/report.c plugin/control/report.h \
	plugin/control/slurm_view.c plugin/control/slurm_view.h
