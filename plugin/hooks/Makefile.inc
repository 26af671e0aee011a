sbin_PROGRAMS += warmpool-resume warmpool-suspend warmpool-resume-fail warmpool-prolog

noinst_LIBRARIES += libhooks.a
libhooks_a_SOURCES = \
	plugin/hooks/hook.c plugin/hooks/hook.h \
	plugin/hooks/power.c plugin/hooks/power.h

# No shared library but libc and libm: slurmctld starts these for every job and scan.
hook_libraries = libhooks.a libwire.a libconfig.a libtemplate.a libformula.a libbase.a \
	$(JSON_LIBS)

warmpool_resume_SOURCES = plugin/hooks/resume.c
warmpool_resume_LDADD = $(hook_libraries)
warmpool_suspend_SOURCES = plugin/hooks/suspend.c
warmpool_suspend_LDADD = $(hook_libraries)
warmpool_resume_fail_SOURCES = plugin/hooks/resume_fail.c
warmpool_resume_fail_LDADD = $(hook_libraries)
warmpool_prolog_SOURCES = plugin/hooks/prolog.c
warmpool_prolog_LDADD = $(hook_libraries)
