# Needs libbase.a, libcurl, libevent, json-c and libcrypto.
noinst_LIBRARIES += libcloud.a
libcloud_a_SOURCES = \
	plugin/cloud/batch_client.c plugin/cloud/batch_client.h \
	plugin/cloud/batch_provider.c plugin/cloud/provider.h \
	plugin/cloud/batch_reply.c plugin/cloud/batch_reply.h \
	plugin/cloud/http.c plugin/cloud/http.h \
	plugin/cloud/sharedkey.c plugin/cloud/sharedkey.h
