/* The one file that is compiled for each major version of CUDA. */
#include "runtime/session.h"

const int cuda_version = CUDA_VERSION;
