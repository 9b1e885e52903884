// What the front end's tests share.
#ifndef EW_TEST_FRONTEND_H
#define EW_TEST_FRONTEND_H

#include <ew/ew.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// What `ew check` does. The status is EW_OK and the message empty when all is well.
static inline ew_error check_bytes(const char *text, size_t length) {
    ew_error error = {0};
    ew_module *module;
    if (ew_parse("test.ew", text, length, &module, &error) == EW_OK)
        ew_module_check(module, &error);
    ew_module_free(module);
    return error;
}

static inline ew_error check_text(const char *text) {
    return check_bytes(text, strlen(text));
}

static inline void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("expected \"%s\" in:\n%s", part, text);
}

#endif
