/* docs/settings.md */
#include "docs/generate/generate.h"

#include <stdio.h>
#include <string.h>

#include "sim/settings.h"

static const char HEAD[] =
    "<!-- Written from sim/settings.h by `ninja -C build settings-page`. -->\n"
    "# Settings\n\n"
    "Every number that describes a GPU is a setting. Times are in SM cycles. Change one with\n"
    "`--set`, with a config's `set`, or in a [description](config.md#gpu-descriptions). `show`\n"
    "prints a GPU's values, and says of each whether it is measured, published, fitted or "
    "assumed:\n\n"
    "```sh\n"
    "warpsim show --gpu a100 --set sm.count=16\n"
    "```\n";

static const char TABLE[] = "| Setting | Takes | Meaning |\n|---|---|---|\n";

#define AS_CLASS_SETTING(name, kind, least, most, meaning) \
    {"CLASS." #name, SETTING_KIND_##kind, least, most, meaning},
#define AS_CLASS_NAME(id, name) " `" name "`"

static void print_row(const struct setting *setting)
{
    printf("| `%s` | ", setting->key);
    switch (setting->kind) {
    case SETTING_KIND_COUNT: printf("%.0f to %.0f", setting->least, setting->most); break;
    case SETTING_KIND_REAL: printf("%.15g to %.15g, real", setting->least, setting->most); break;
    case SETTING_KIND_SWITCH: printf("true or false"); break;
    case SETTING_KIND_WORD: printf("text"); break;
    }
    printf(" | %s |\n", setting->meaning);
}

void print_settings_page(void)
{
    fputs(HEAD, stdout);
    struct setting previous = {0};
    for (size_t i = 0; i < 0 SETTINGS(AS_ONE); i++) {
        struct setting setting = setting_at(i);
        int group = (int)strcspn(setting.key, ".");
        if (strncmp(setting.key, previous.key, group + 1) != 0)
            printf("\n## %.*s\n\n%s", group, setting.key, TABLE);
        print_row(&setting);
        previous = setting;
    }

    static const struct setting of_classes[] = {CLASS_SETTINGS(AS_CLASS_SETTING)};
    printf("\n## Timing classes\n\nEach operation has a class, as in `fp32.latency`. They "
           "are:%s.\n\n%s",
           TIMING_CLASSES(AS_CLASS_NAME), TABLE);
    for (size_t i = 0; i < COUNT_OF(of_classes); i++)
        print_row(&of_classes[i]);
}
