noinst_LIBRARIES += libreportwire.a
libreportwire_a_SOURCES = plugin/wire/report_json.c plugin/wire/report_json.h
