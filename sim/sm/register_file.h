/* The read ports of a scheduler's register file. Each bank gives one register in a cycle. An
 * instruction reads its first operand as it issues, its second a cycle later and its third two
 * cycles later, or in the first cycle after that in which the bank is free. A read that falls
 * beyond sm.read_window holds up the scheduler.
 *
 * Operands and bookings are both masks with a bit for each bank in each cycle. */
#pragma once

#include "util/alloc.h"
#include "util/bits.h"

enum { REGISTER_BANKS = 2, OPERAND_PLACES = 3, BOOKED_CYCLES = OPERAND_PLACES - 1 };

struct port_step {
    uint8_t lag : 4;    /* cycles for which the scheduler is held up */
    uint8_t booked : 4; /* in the cycles after those */
};

/* By an instruction's operands and by what earlier ones have booked. */
struct port_table {
    struct port_step steps[1 << OPERAND_PLACES * REGISTER_BANKS]
                          [1 << BOOKED_CYCLES * REGISTER_BANKS];
};

struct ports {
    uint64_t from; /* the first cycle of `booked` */
    unsigned booked;
};

static inline unsigned operand_bit(unsigned place, unsigned bank)
{
    return 1u << (place * REGISTER_BANKS + bank);
}

static inline struct port_step port_step_of(unsigned operands, unsigned booked, unsigned window)
{
    unsigned last = window;
    EACH_BIT (operand, operands) {
        unsigned cycle = min_u64(operand / REGISTER_BANKS, window), bank = operand % REGISTER_BANKS;
        while (booked & operand_bit(cycle, bank))
            cycle++;
        booked |= operand_bit(cycle, bank);
        last = max_u64(last, cycle);
    }
    return (struct port_step){last - window, booked >> (last - window + 1) * REGISTER_BANKS};
}

static inline void port_table_fill(struct port_table *table, unsigned window)
{
    for (unsigned operands = 0; operands < COUNT_OF(table->steps); operands++)
        for (unsigned booked = 0; booked < COUNT_OF(*table->steps); booked++)
            table->steps[operands][booked] = port_step_of(operands, booked, window);
}

/* Books the reads of an instruction that issues now. Returns its lag. */
ALWAYS_INLINE unsigned ports_book(struct ports *ports, const struct port_table *table,
                                  unsigned operands, uint64_t now)
{
    unsigned passed = min_u64(now - ports->from, BOOKED_CYCLES);
    struct port_step step = table->steps[operands][ports->booked >> passed * REGISTER_BANKS];
    *ports = (struct ports){now + 1 + step.lag, step.booked};
    return step.lag;
}
