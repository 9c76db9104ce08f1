/* A DRAM channel: a data bus, a limit on opening rows, batches of writes, and refresh. */
#pragma once

#include <math.h>

#include "sim/memory/arena.h"
#include "sim/settings.h"
#include "util/bits.h"

enum { OPEN_ROWS = 16 };

/* What all channels have in common. Times are cycles. */
struct dram {
    const struct settings *settings;
    double read_cycles, write_cycles; /* for a sector */
    double open_cycles;
    unsigned access_sectors;
};

struct channel {
    double bus_free;
    double next_refresh;
    double gathered_cycles; /* of the writes that wait */
    uint32_t gathered;
    bool reading;
    uint32_t rows[OPEN_ROWS];
    uint64_t read_sectors, written_sectors;
};

static inline struct dram dram_of(const struct settings *settings)
{
    /* The settings are rates as a program sees them, with refresh already taken out. */
    double available =
        1 - (settings->dram_refresh_interval
                 ? (double)settings->dram_refresh_cycles / (double)settings->dram_refresh_interval
                 : 0);
    double per_byte = (double)settings->l2_slices * settings->gpu_clock_mhz / 1000 * available;
    return (struct dram){settings, SECTOR_BYTES * per_byte / settings->dram_gb_per_s,
                         SECTOR_BYTES * per_byte / settings->dram_write_gb_per_s,
                         (double)settings->dram_access_bytes * per_byte /
                             settings->dram_scattered_gb_per_s,
                         settings->dram_access_bytes / SECTOR_BYTES};
}

/* Widens sectors to the whole accesses that hold them. */
static inline uint8_t dram_accessed(const struct dram *dram, uint8_t sectors)
{
    if (dram->access_sectors == LINE_SECTORS)
        return sectors ? 0xf : 0;
    return dram->access_sectors == 2 ? sectors | (sectors & 0x5) << 1 | (sectors & 0xa) >> 1
                                     : sectors;
}

static inline double later(double a, double b)
{
    return a > b ? a : b;
}

/* Takes the bus for some cycles; returns when that begins. */
ALWAYS_INLINE double channel_occupy(const struct dram *dram, struct channel *channel, double now,
                                    double cycles)
{
    double start = later(now, channel->bus_free);
    if (unlikely(start >= channel->next_refresh)) {
        double interval = (double)dram->settings->dram_refresh_interval;
        double latest =
            channel->next_refresh + floor((start - channel->next_refresh) / interval) * interval;
        start = later(start, later(latest, channel->bus_free) +
                                 (double)dram->settings->dram_refresh_cycles);
        channel->next_refresh = latest + interval;
    }
    channel->bus_free = start + cycles;
    return start;
}

ALWAYS_INLINE double channel_cycles(const struct dram *dram, struct channel *channel,
                                    uint32_t row_number, double transfer)
{
    uint32_t *open =
        &channel->rows[row_number * UINT32_C(0x9e3779b1) / (UINT32_MAX / OPEN_ROWS + 1)];
    bool is_open = *open == row_number;
    *open = row_number;
    return is_open ? transfer : later(transfer, dram->open_cycles);
}

/* Returns when the read begins. */
ALWAYS_INLINE double channel_read(const struct dram *dram, struct channel *channel, double now,
                                  uint32_t row_number, unsigned sectors)
{
    channel->read_sectors += sectors;
    channel->reading = true;
    return channel_occupy(dram, channel, now,
                          channel_cycles(dram, channel, row_number, sectors * dram->read_cycles));
}

/* `filled` sectors are read first, since only parts of them are new. Returns when there is room
 * for the write among those that wait. */
ALWAYS_INLINE double channel_write(const struct dram *dram, struct channel *channel, double now,
                                   uint32_t row_number, unsigned sectors, unsigned filled)
{
    channel->written_sectors += sectors;
    channel->read_sectors += filled;
    channel->gathered_cycles +=
        channel_cycles(dram, channel, row_number, sectors * dram->write_cycles);
    if (filled)
        channel->gathered_cycles +=
            channel_cycles(dram, channel, ~row_number, filled * dram->read_cycles);
    double room = channel->bus_free -
                  2 * (double)dram->settings->dram_write_batch * LINE_SECTORS * dram->write_cycles;
    if (++channel->gathered >= dram->settings->dram_write_batch) {
        channel_occupy(dram, channel, now,
                       channel->gathered_cycles +
                           (channel->reading ? dram->settings->dram_turnaround_cycles : 0));
        channel->gathered = 0;
        channel->gathered_cycles = 0;
        channel->reading = false;
    }
    return later(now, room);
}
