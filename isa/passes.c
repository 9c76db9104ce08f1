#include "isa/passes.h"

#include "isa/passes/convergence.h"
#include "isa/passes/packing.h"
#include "isa/passes/pressure.h"

bool kernel_prepare(struct kernel *kernel, struct error *error)
{
    kernel_add_convergence(kernel);
    return kernel_estimate_registers(kernel, error) && kernel_pack_registers(kernel, error);
}
