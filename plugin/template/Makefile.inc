noinst_LIBRARIES += libtemplate.a
libtemplate_a_SOURCES = \
	plugin/template/template.c plugin/template/template.h \
	plugin/template/value.c plugin/template/value.h
