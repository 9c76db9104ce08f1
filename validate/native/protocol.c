/* Whole messages over a socket, and the loop of a helper that answers them. */
#include "validate/native/protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/alloc.h"

bool channel_send(int channel, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t step = send(channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (step < 0 && errno != EINTR)
            return false;
        done += step > 0 ? step : 0;
    }
    return true;
}

bool channel_receive(int channel, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t step = read(channel, (char *)bytes + done, size - done);
        if (step == 0 || (step < 0 && errno != EINTR))
            return false;
        done += step > 0 ? step : 0;
    }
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
