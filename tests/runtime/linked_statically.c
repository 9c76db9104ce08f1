/* What shows of a program with the static CUDA runtime: kernels, and no need of libcudart. */
__attribute__((used, section(".nv_fatbin"))) static const char fatbin[] = "kernels";

int main(int argc, char **argv)
{
    (void)argv;
    return fatbin[argc];
}
