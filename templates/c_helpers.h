
#ifndef SCHEMETOOL_HELPERS_1
#define SCHEMETOOL_HELPERS_1

/* What the helpers return. */
enum { SCHEMETOOL_OK, SCHEMETOOL_INVALID, SCHEMETOOL_OVERFLOW, SCHEMETOOL_NO_TIME };

/* Moscow's offset from UTC since 26 October 2014, in seconds. */
enum { SCHEMETOOL_MOSCOW = 3 * 3600 };

struct schemetool_field { const char *name, *type; size_t offset, size; };
struct schemetool_table { const char *name; unsigned int id; size_t size, num_fields; const struct schemetool_field *fields; };

static inline void schemetool_zero(void *record, size_t size) { memset(record, 0, size); }
static inline void schemetool_put(void *field, const char *bytes, size_t size) { memcpy(field, bytes, size); }

/* A result may go to a record's i8, which is aligned only to 4. */
static inline void schemetool_store(void *result, long long value) { memcpy(result, &value, sizeof value); }

/* A dN.M field is M, N, then two digits in each byte. Its third byte has the sign. */
static inline int schemetool_decimal_size(int digits, int scale) {
    return 2 + (digits - scale + 1) / 2 + (scale + 1) / 2;
}

/* Writes the field's `digits` digits, each 0 to 9, to `out`. */
static inline int schemetool_decimal_digits(const char *field, int digits, int scale, unsigned char *out) {
    const unsigned char *bytes = (const unsigned char *)field;
    int size = schemetool_decimal_size(digits, scale), i, any = 0;
    for (i = 0; i < size; i++) any |= bytes[i];
    if (any && (bytes[0] != scale || bytes[1] != digits)) return SCHEMETOOL_INVALID;
    for (i = 0; i < 2 * (size - 2); i++) {
        int pair = bytes[2 + i / 2] & 0x7f, digit = i % 2 ? pair % 10 : pair / 10, at = i - (digits - scale) % 2;
        if (pair > 99) return SCHEMETOOL_INVALID;
        if (at >= 0 && at < digits) out[at] = (unsigned char)digit;
        else if (digit) return SCHEMETOOL_INVALID;
    }
    return SCHEMETOOL_OK;
}

/* The value times 10^scale. */
static inline int schemetool_decimal_get(const char *field, int digits, int scale, long long *mantissa) {
    unsigned char each[64] = {0};
    unsigned int negative = (unsigned char)field[2] >= 0x80;
    unsigned long long magnitude = 0, limit = (~0ULL >> 1) + negative;
    long long value;
    int i;
    if (digits > 63 || schemetool_decimal_digits(field, digits, scale, each)) return SCHEMETOOL_INVALID;
    for (i = 0; i < digits; i++) {
        if (magnitude > (limit - each[i]) / 10) return SCHEMETOOL_OVERFLOW;
        magnitude = magnitude * 10 + each[i];
    }
    value = negative && magnitude ? -(long long)(magnitude - 1) - 1 : (long long)magnitude;
    schemetool_store(mantissa, value);
    return SCHEMETOOL_OK;
}

/* Leaves the field as it is if the value does not fit. */
static inline int schemetool_decimal_set(char *field, int digits, int scale, long long mantissa) {
    unsigned char bytes[36] = {0};
    unsigned long long magnitude = mantissa < 0 ? 0 - (unsigned long long)mantissa : (unsigned long long)mantissa;
    int size = schemetool_decimal_size(digits, scale), place;
    if (digits > 63) return SCHEMETOOL_INVALID;
    for (place = scale % 2; magnitude; place++, magnitude /= 10) {
        if (place - scale % 2 >= digits) return SCHEMETOOL_OVERFLOW;
        bytes[size - 1 - place / 2] += (unsigned char)(magnitude % 10 * (place % 2 ? 10 : 1));
    }
    bytes[0] = (unsigned char)scale;
    bytes[1] = (unsigned char)digits;
    if (mantissa < 0) bytes[2] |= 0x80;
    memcpy(field, bytes, (size_t)size);
    return SCHEMETOOL_OK;
}

/* Milliseconds since 1970 UTC, for a clock `utc_offset` seconds ahead of UTC. */
static inline int schemetool_time_to_unix_ms(const struct cg_time_t *t, int utc_offset, long long *millis) {
    static const int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int leap = t->year % 4 == 0 && (t->year % 100 != 0 || t->year % 400 == 0);
    long long years = t->year - 1, days;
    if (!(t->year | t->month | t->day | t->hour | t->minute | t->second | t->msec)) return SCHEMETOOL_NO_TIME;
    if (t->year < 1 || t->year > 9999 || t->month < 1 || t->month > 12 || t->day < 1 ||
        t->day > before_month[t->month] - before_month[t->month - 1] + (leap && t->month == 2) ||
        t->hour > 23 || t->minute > 59 || t->second > 59 || t->msec > 999) return SCHEMETOOL_INVALID;
    days = years * 365 + years / 4 - years / 100 + years / 400 - 719162;
    days += before_month[t->month - 1] + (leap && t->month > 2) + t->day - 1;
    schemetool_store(millis, (days * 86400 + t->hour * 3600 + t->minute * 60 + t->second - utc_offset) * 1000 + t->msec);
    return SCHEMETOOL_OK;
}

/* Prints Windows-1251 (a unit of 1 byte) or 16-bit text in quotes, as UTF-8. */
static inline void schemetool_print_text(FILE *out, const unsigned char *bytes, size_t size, size_t unit) {
    static const unsigned short irregular[64] = {
        0x0402, 0x0403, 0x201a, 0x0453, 0x201e, 0x2026, 0x2020, 0x2021, 0x20ac, 0x2030, 0x0409, 0x2039,
        0x040a, 0x040c, 0x040b, 0x040f, 0x0452, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
        0x0098, 0x2122, 0x0459, 0x203a, 0x045a, 0x045c, 0x045b, 0x045f, 0x00a0, 0x040e, 0x045e, 0x0408,
        0x00a4, 0x0490, 0x00a6, 0x00a7, 0x0401, 0x00a9, 0x0404, 0x00ab, 0x00ac, 0x00ad, 0x00ae, 0x0407,
        0x00b0, 0x00b1, 0x0406, 0x0456, 0x0491, 0x00b5, 0x00b6, 0x00b7, 0x0451, 0x2116, 0x0454, 0x00bb,
        0x0458, 0x0405, 0x0455, 0x0457
    };
    size_t i;
    fputc('"', out);
    for (i = 0; i < size; i += unit) {
        int c = unit == 2 ? bytes[i] | bytes[i + 1] << 8 : bytes[i];
        if (unit == 1 && c >= 0x80) c = c < 0xc0 ? irregular[c - 0x80] : c - 0xc0 + 0x410;
        if (c == 0) break;
        if (c == '"' || c == '\\') fprintf(out, "\\%c", c);
        else if (c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0xd800 && c < 0xe000)) fprintf(out, "\\u%04x", (unsigned int)c);
        else if (c < 0x80) fputc(c, out);
        else if (c < 0x800) fprintf(out, "%c%c", 0xc0 | c >> 6, 0x80 | (c & 0x3f));
        else fprintf(out, "%c%c%c", 0xe0 | c >> 12, 0x80 | (c >> 6 & 0x3f), 0x80 | (c & 0x3f));
    }
    fputc('"', out);
}

static inline void schemetool_print_decimal(FILE *out, const char *field, const char *type) {
    unsigned char each[64] = {0};
    int digits = 0, scale = 0, first = 0, i;
    if (sscanf(type + 1, "%d.%d", &digits, &scale) != 2 || schemetool_decimal_digits(field, digits, scale, each)) {
        fputs("<bad decimal>", out);
        return;
    }
    while (first < digits && !each[first]) first++;
    if (first < digits && (field[2] & 0x80)) fputc('-', out);
    if (first >= digits - scale) {
        first = digits - scale;
        fputc('0', out);
    }
    for (i = first; i < digits; i++) fprintf(out, i == digits - scale ? ".%d" : "%d", each[i]);
}

static inline void schemetool_print_field(FILE *out, const struct schemetool_field *field, const char *start) {
    const unsigned char *bytes = (const unsigned char *)start;
    unsigned long long whole = 0;
    struct cg_time_t t;
    long long millis;
    double real;
    size_t i, size = field->size;
    switch (field->type[0]) {
    case 'i': case 'u':
        if (field->type[0] == 'i' && bytes[size - 1] >= 0x80) whole = ~0ULL;
        memcpy(&whole, start, size < sizeof whole ? size : sizeof whole);
        if (field->type[0] == 'i') fprintf(out, "%lld", (long long)whole);
        else fprintf(out, "%llu", whole);
        break;
    case 'f':
        memcpy(&real, start, sizeof real);
        fprintf(out, "%.17g", real);
        break;
    case 't':
        memcpy(&t, start, sizeof t);
        switch (schemetool_time_to_unix_ms(&t, 0, &millis)) {
        case SCHEMETOOL_NO_TIME: fputs("none", out); break;
        case SCHEMETOOL_INVALID: fputs("<bad time>", out); break;
        default: fprintf(out, "%04d-%02d-%02dT%02d:%02d:%02d.%03d", t.year, t.month, t.day, t.hour, t.minute, t.second, t.msec);
        }
        break;
    case 'c': case 'a': case 'w':
        schemetool_print_text(out, bytes, size, field->type[0] == 'w' ? 2 : 1);
        break;
    case 'd': case 's':
        schemetool_print_decimal(out, start, field->type);
        break;
    default:
        if (field->type[0] == 'z') {
            memcpy(&whole, start, 4);
            bytes += 4;
            size = whole < size - 4 ? (size_t)whole : size - 4;
        }
        fputs("0x", out);
        for (i = 0; i < size; i++) fprintf(out, "%02x", (unsigned int)bytes[i]);
    }
}

static inline void schemetool_print(FILE *out, const struct schemetool_table *table, const void *record) {
    size_t i;
    fputs(table->name, out);
    for (i = 0; i < table->num_fields; i++) {
        fprintf(out, " %s=", table->fields[i].name);
        schemetool_print_field(out, &table->fields[i], (const char *)record + table->fields[i].offset);
    }
    fputc('\n', out);
}
#endif

#ifndef SCHEMETOOL_HELPERS_2
#define SCHEMETOOL_HELPERS_2

/* As schemetool_decimal_get, to which it leaves bad bytes and more than 18 digits. Inlined, it is a few word operations. */
#ifdef __GNUC__
__attribute__((always_inline))
#endif
static inline int schemetool_decimal_read(const char *field, int digits, int scale, long long *mantissa) {
    const unsigned char *bytes = (const unsigned char *)field;
    const unsigned long long every_byte = 0x0101010101010101ULL;
    int end = schemetool_decimal_size(digits, scale) - scale % 2, i;
    unsigned long long word = 0, bad = (unsigned int)((bytes[0] ^ scale) | (bytes[1] ^ digits));
    if (end >= 10) memcpy(&word, bytes + end - 8, 8);
    else for (i = 2; i < end; i++) word = word >> 8 | (unsigned long long)bytes[i] << 56;
    word &= 0x7f * every_byte;
    bad |= (word + (128 - 100) * every_byte) & 0x80 * every_byte;
    /* Each step joins neighbouring lanes, of which the lower is the more significant. */
    word = (word & 0x00ff00ff00ff00ffULL) * 100 + (word >> 8 & 0x00ff00ff00ff00ffULL);
    word = (word & 0x0000ffff0000ffffULL) * 10000 + (word >> 16 & 0x0000ffff0000ffffULL);
    word = (word & 0xffffffffULL) * 100000000 + (word >> 32);
    if (end > 10) {
        unsigned int ninth = bytes[end - 9] & 0x7fu;
        for (i = 2; i < end - 9; i++) bad |= bytes[i] & 0x7fu;
        bad |= ninth > (scale % 2 ? 9u : 99u);
        word += ninth * 10000000000000000ULL;
    }
    if (scale % 2) {
        unsigned int last = bytes[end] & 0x7fu, digit = last * 103 >> 10;
        bad |= (last - digit * 10) | (last + (128 - 100)) >> 7;
        word = word * 10 + digit;
    }
    if ((digits - scale) % 2) bad |= (bytes[2] & 0x7f) > 9;
    if (bad) return schemetool_decimal_get(field, digits, scale, mantissa);
    schemetool_store(mantissa, bytes[2] < 0x80 ? (long long)word : -(long long)word);
    return SCHEMETOOL_OK;
}
#endif

#if defined(CGATE_HEADER) && !defined(SCHEMETOOL_VERIFY_1)
#define SCHEMETOOL_VERIFY_1

static inline const char *schemetool_or_null(const char *text) { return text ? text : "(null)"; }

static inline int schemetool_verify(const struct schemetool_table *ours, size_t index,
                                    const struct cg_scheme_desc_t *scheme, char *why, size_t size) {
    const struct cg_message_desc_t *table = scheme ? scheme->messages : NULL;
    const struct cg_field_desc_t *field;
    size_t i;
    if (!why) size = 0;
    for (i = 0; table && i < index; i++) table = table->next;
    if (!table || strcmp(schemetool_or_null(table->name), ours->name)) {
        snprintf(why, size, "table %s: compiled at index %zu, where the live scheme has %s", ours->name, index,
                 table ? schemetool_or_null(table->name) : "none");
        return SCHEMETOOL_INVALID;
    }
    for (i = 0, field = table->fields; i < ours->num_fields; i++, field = field->next) {
        const struct schemetool_field *own = &ours->fields[i];
        if (!field) {
            snprintf(why, size, "table %s, field %s: not in the live scheme", ours->name, own->name);
            return SCHEMETOOL_INVALID;
        }
        if (strcmp(schemetool_or_null(field->name), own->name) || strcmp(schemetool_or_null(field->type), own->type) ||
            field->offset != own->offset || field->size != own->size) {
            snprintf(why, size, "table %s, field %s: compiled as %s at offset %zu, but the live scheme has %s as %s at offset %zu",
                     ours->name, own->name, own->type, own->offset,
                     schemetool_or_null(field->name), schemetool_or_null(field->type), field->offset);
            return SCHEMETOOL_INVALID;
        }
    }
    if (field) {
        snprintf(why, size, "table %s, field %s: live, but not compiled", ours->name, schemetool_or_null(field->name));
    } else if ((table->size + 3) / 4 * 4 != ours->size) {
        snprintf(why, size, "table %s: compiled with %zu bytes, but live with %zu", ours->name, ours->size, table->size);
    } else if (ours->id && ours->id != table->id) {
        snprintf(why, size, "table %s: compiled with message id %u, but live with %u", ours->name, ours->id, (unsigned int)table->id);
    } else {
        if (size) why[0] = '\0';
        return SCHEMETOOL_OK;
    }
    return SCHEMETOOL_INVALID;
}
#endif
