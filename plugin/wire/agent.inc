noinst_LIBRARIES += libagentwire.a
libagentwire_a_SOURCES = \
	plugin/wire/agent_listener.c plugin/wire/agent_listener.h \
	plugin/wire/agent_message.c plugin/wire/agent_message.h \
	plugin/wire/agent_seal.c plugin/wire/agent_seal.h \
	plugin/wire/agent_server.c plugin/wire/agent_server.h
