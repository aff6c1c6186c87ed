/* Stable Rust cannot define a variadic function, so the formatting is done here. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#define LEVEL(name) \
    uint32_t cg_log_##name##str(const char *text); \
    uint32_t schemetool_log_va_##name(const char *format, va_list arguments) { \
        char text[8192]; \
        return cg_log_##name##str(format && vsnprintf(text, sizeof text, format, arguments) >= 0 ? text : NULL); \
    } \
    uint32_t schemetool_log_##name(const char *format, ...) { \
        va_list arguments; \
        uint32_t result; \
        va_start(arguments, format); \
        result = schemetool_log_va_##name(format, arguments); \
        va_end(arguments); \
        return result; \
    }

LEVEL(trace)
LEVEL(debug)
LEVEL(info)
LEVEL(warning)
LEVEL(error)
