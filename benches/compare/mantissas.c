/* A d16.5 to its mantissa: the generated getter and cg_bcd_get, each beside a loop that checks nothing. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cgate.h"
#include "trades.h"

enum { COUNT = 128, PASSES = 8000, ROUNDS = 51 };
static struct orders_log orders[COUNT];

static inline long long unchecked(const unsigned char *bytes) {
    int scale = bytes[0], pairs = (bytes[1] - scale + 1) / 2 + (scale + 1) / 2, i;
    long long sum = 0;
    for (i = 0; i < pairs; i++) sum = sum * 100 + (bytes[2 + i] & 0x7f);
    if (scale % 2) sum /= 10;
    return bytes[2] < 0x80 ? sum : -sum;
}

#define SIDE(name, type, read) \
    __attribute__((noinline)) static long long name(void) { \
        long long sum = 0; \
        for (const struct orders_log *order = orders; order < orders + COUNT; order++) { \
            type value; \
            int8_t scale; \
            if (read) abort(); \
            sum += value; \
        } \
        return sum; \
    }
SIDE(by_loop, long long, (value = unchecked((const unsigned char *)order->price), 0))
SIDE(by_getter, long long, orders_log_get_price(order, &value))
SIDE(by_library, int64_t, cg_bcd_get(order->price, &value, &scale))

static int ascending(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

int main(void) {
    long long (*volatile sides[])(void) = {by_loop, by_getter, by_library};
    const char *names[] = {"", "C, the generated getter", "C, cg_bcd_get"};
    double times[3][ROUNDS];
    for (int i = 0; i < COUNT; i++) orders_log_set_price(&orders[i], (long long)rand() * (rand() % 100000) * (i % 8 ? 1 : -1));
    assert(by_loop() == by_getter() && by_loop() == by_library());
    for (int round = 0; round < ROUNDS; round++) {
        for (int side = 0; side < 3; side++) {
            clock_t started = clock();
            for (int pass = 0; pass < PASSES; pass++) sides[side]();
            times[side][round] = (double)(clock() - started) / CLOCKS_PER_SEC * 1e9 / PASSES / COUNT;
        }
    }
    for (int side = 0; side < 3; side++) {
        qsort(times[side], ROUNDS, sizeof(double), ascending);
        double own = times[side][ROUNDS / 2], peer = times[0][ROUNDS / 2];
        if (side) printf("| %s | %.2f | %.2f | %.2f |\n", names[side], own, peer, own / peer);
    }
}
