noinst_LIBRARIES += libtemplate.a
libtemplate_a_SOURCES = \
	plugin/template/template.c plugin/template/template.h \
	plugin/template/value.c plugin/template/value.h

unit_tests += tests/unit/test_template
tests_unit_test_template_SOURCES = tests/unit/test_template.c
tests_unit_test_template_LDADD = libtemplate.a libbase.a $(CRITERION_LIBS)
