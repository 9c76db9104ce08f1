/* Streams and events. Work completes inside its call, so they hold only attributes and times. */
#pragma once

#include "runtime/session.h"

cuda_status stream_check(const void *handle);
cuda_status event_record(const void *handle);
void streams_reset(void); /* and events */
