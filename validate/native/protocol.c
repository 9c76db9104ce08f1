/* Whole messages over a socket, and the loop of a helper that answers them. */
#include "validate/native/protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/alloc.h"

bool channel_send(int channel, const void *bytes, size_t size)
{
    for (ssize_t step; size > 0; bytes = (const char *)bytes + step, size -= step)
        if ((step = TEMP_FAILURE_RETRY(send(channel, bytes, size, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

bool channel_receive(int channel, void *bytes, size_t size)
{
    for (ssize_t step; size > 0; bytes = (char *)bytes + step, size -= step)
        if ((step = TEMP_FAILURE_RETRY(read(channel, bytes, size))) <= 0)
            return false;
    return true;
}

bool exchange_give(struct exchange *exchange, const void *bytes, size_t size)
{
    exchange->output = size ? alloc_copy(bytes, size) : NULL;
    exchange->reply.size = size;
    return true;
}

static bool answer(struct exchange *exchange, request_handler *handler)
{
    struct reply *reply = &exchange->reply;
    bool handled = handler(exchange);
    if (!handled)
        *reply =
            (struct reply){.error = exchange->error.kind, .size = strlen(exchange->error.message)};
    return channel_send(STDIN_FILENO, reply, sizeof *reply) &&
           channel_send(STDIN_FILENO, handled ? exchange->output : exchange->error.message,
                        reply->size);
}

void serve(request_handler *const handlers[REQUEST_KINDS])
{
    struct request request;
    bool connected = true;
    while (connected && channel_receive(STDIN_FILENO, &request, sizeof request) &&
           request.kind < REQUEST_KINDS) {
        struct exchange exchange = {.request = request, .input = alloc_zeroed(request.size + 1, 1)};
        connected = channel_receive(STDIN_FILENO, exchange.input, request.size) &&
                    answer(&exchange, handlers[request.kind]);
        free(exchange.input);
        free(exchange.output);
    }
}
