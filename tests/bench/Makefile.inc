# `make check` builds these so that they cannot rot, but runs none.
bench_programs = tests/bench/bench-step
check_PROGRAMS += $(bench_programs)
.PHONY: bench-programs
bench-programs: $(bench_programs)

EXTRA_DIST += \
	tests/bench/bench.bash \
	tests/bench/step

bench_sources = tests/bench/bench.c tests/bench/bench.h
bench_libraries = libcontrol.a libconfig.a libtemplate.a libformula.a libbase.a $(JSON_LIBS)

tests_bench_bench_step_SOURCES = $(bench_sources) \
	tests/bench/stage.c tests/bench/stage.h \
	tests/bench/step.c
tests_bench_bench_step_LDADD = $(bench_libraries)
