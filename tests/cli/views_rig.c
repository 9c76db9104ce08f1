#include "tests/cli/views_rig.h"

#include "util/file.h"

const char *uneven_config(const char *name)
{
    scratch_file("uneven.kir",
                 "kernel uneven(data: ptr, turns: u32)\r\n"
                 "\tshr.u32 warp, %tid.x, 5\r\n"
                 "\tld.global.u32 i, [data + %tid.x*32] # </script><img src=x> \033[2J\r\n"
                 "\tsetp.ne.u32 short, warp, 1\r\n"
                 "\t@short exit\r\n"
                 "again:\r\n"
                 "\tadd.u32 i, i, 1\r\n"
                 "\tsetp.lt.u32 more, i, turns\r\n"
                 "\t@more bra again\r\n");
    return scratch_file(
        name, "gpu: teaching\n"
              "params: {blocks: 2, turns: 10}\n"
              "buffers: {data: {type: u32, count: 1024}}\n"
              "launches:\n"
              "  - &one {kernel: uneven.kir, grid: $blocks, block: 72, args: [data, $turns]}\n"
              "  - *one\n");
}

char *scratch_text(const char *name)
{
    struct error error;
    char *text = file_read(scratch_path(name), SIZE_MAX, NULL, &error);
    assert_ok(text, error);
    return text;
}

size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
