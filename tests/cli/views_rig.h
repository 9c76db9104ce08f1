/* A launch whose figures can be worked out by hand, for the tests of the views. */
#pragma once

#include "tests/command.h"

/* Markup, a formula and CSV's special characters. */
#define AWKWARD_NAME "=1+1,\"<img src=x onerror=alert(1)><!--<script>&é.yaml"

/* On the teaching GPU, `blocks` blocks of 72 threads: warps of 32, 32 and 8 lanes. Each lane loads
 * a sector of its own, at line 3, and warp 1 then goes `turns` times round lines 7 to 9. Returns
 * the config's path. */
const char *uneven_config(const char *name);

/* The file's contents, in a new string. */
char *scratch_text(const char *name);

size_t occurrences(const char *text, const char *part);
