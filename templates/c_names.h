
#ifndef SCHEMETOOL_NAMES_1
#define SCHEMETOOL_NAMES_1

struct schemetool_flag { const char *name; unsigned long long value, mask; };

static inline void schemetool_print_flags(FILE *out, unsigned long long bits, const struct schemetool_flag *flags, size_t count) {
    unsigned long long unnamed = bits;
    const char *separator = "";
    size_t i;
    for (i = 0; i < count; i++) {
        if ((bits & flags[i].mask) != flags[i].value || (bits && !flags[i].mask)) continue;
        fprintf(out, "%s%s", separator, flags[i].name);
        unnamed &= ~flags[i].mask;
        separator = "|";
    }
    if (unnamed || !*separator) fprintf(out, "%s%#llx", separator, unnamed);
}

/* Prints a record with the names of its values. `print_name` says whether it has printed that field. */
static inline void schemetool_print_named(FILE *out, const struct schemetool_table *table, const void *record,
                                          int (*print_name)(const void *record, size_t field, FILE *out)) {
    size_t i;
    fputs(table->name, out);
    for (i = 0; i < table->num_fields; i++) {
        fprintf(out, " %s=", table->fields[i].name);
        if (print_name(record, i, out)) continue;
        schemetool_print_field(out, &table->fields[i], (const char *)record + table->fields[i].offset);
    }
    fputc('\n', out);
}

static inline int schemetool_print_name(FILE *out, const char *name) { return name ? fputs(name, out), 1 : 0; }
#endif
