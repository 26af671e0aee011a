libmodel_a_SOURCES += \
	plugin/model/playback.c plugin/model/playback.h \
	plugin/model/simulation.c plugin/model/simulation.h \
	plugin/model/slurm.c plugin/model/slurm.h plugin/model/slurm_private.h \
	plugin/model/slurm_client.c \
	plugin/model/slurm_job.c \
	plugin/model/slurm_name.c \
	plugin/model/slurm_schedule.c \
	plugin/model/slurm_slurmd.c \
	plugin/model/stock.c plugin/model/stock.h \
	plugin/model/testbed.c plugin/model/testbed.h \
	plugin/model/world.c plugin/model/world.h plugin/model/world_private.h \
	plugin/model/world_agent.c \
	plugin/model/world_cloud.c \
	plugin/model/world_daemon.c \
	plugin/model/world_slurm.c

unit_tests += tests/unit/test_slurm_model
tests_unit_test_slurm_model_SOURCES = tests/unit/test_slurm_model.c
tests_unit_test_slurm_model_LDADD = libmodel.a libcontrol.a libconfig.a libtemplate.a \
	libformula.a libbase.a $(JSON_LIBS) $(CRITERION_LIBS)

unit_tests += tests/unit/test_simulation
tests_unit_test_simulation_SOURCES = tests/unit/test_simulation.c
tests_unit_test_simulation_LDADD = $(tests_unit_test_slurm_model_LDADD)

include tests/sim/Makefile.inc
include tests/bench/Makefile.inc
