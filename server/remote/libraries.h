// libnats and libcurl, loaded by the commands that use them. Linking them would map their own dependencies into
// every daemon, which adds 3.5 MB to the 15.5 MB that an idle one takes.
#pragma once

#include "core/base/run.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <nats/nats.h>

// clang-format off
#define NATS_FUNCTIONS(X) \
    X(nats_ReleaseThreadMemory) X(natsStatus_GetText) \
    X(natsOptions_Create) X(natsOptions_Destroy) X(natsOptions_SetServers) X(natsOptions_SetSecure) \
    X(natsOptions_SetAllowReconnect) X(natsOptions_SetPingInterval) X(natsOptions_SetSendAsap) \
    X(natsOptions_SetTimeout) X(natsOptions_SetWriteDeadline) \
    X(natsConnection_Connect) X(natsConnection_Destroy) X(natsConnection_JetStream) \
    X(jsOptions_Init) X(jsCtx_Destroy) X(jsStreamConfig_Init) X(jsConsumerConfig_Init) X(jsSubOptions_Init) \
    X(js_AddStream) X(js_DeleteStream) X(js_GetStreamInfo) X(jsStreamInfo_Destroy) X(js_AddConsumer) X(js_Publish) \
    X(js_PullSubscribe) X(natsSubscription_Fetch) X(natsSubscription_Destroy) X(natsMsgList_Destroy) \
    X(natsMsg_GetData) X(natsMsg_GetDataLength) X(natsMsg_GetMetaData) X(jsMsgMetaData_Destroy) X(natsMsg_Ack) \
    X(natsMsg_NakWithDelay) X(natsMsg_InProgress) X(natsMsg_Destroy)

#define CURL_FUNCTIONS(X) \
    X(curl_global_init) X(curl_easy_init) X(curl_easy_reset) X(curl_easy_setopt) X(curl_easy_perform) \
    X(curl_easy_getinfo) X(curl_easy_strerror) X(curl_easy_cleanup)
// clang-format on

#define DECLARE_POINTER(name) __typeof__(name) *(name);

typedef struct {
    NATS_FUNCTIONS(DECLARE_POINTER)
} NatsLibrary;

typedef struct {
    CURL_FUNCTIONS(DECLARE_POINTER)
} CurlLibrary;

extern NatsLibrary libnats;
extern CurlLibrary libcurl;

// Each fills its table. Call it before starting a thread that uses the table.
bool libraries_load_nats(Run *run);
bool libraries_load_curl(Run *run);
