/* In PTX, the symbol for the shared memory that the system reserves in each block. */
#pragma once

#define RESERVED_SHARED_SYMBOL "reserved shared memory"
