// The C++ getters, beside a cast to the C struct and the C getter of a decimal.
#include <algorithm>
#include <cassert>
#include <ctime>

#include "trades.h"
#include "trades.hpp"

constexpr int count = 128, passes = 8000, rounds = 51;
static trades::orders_log orders[count];

template <class Record, class Read>
static long long sum_of(Read read) {
    const auto* rows = reinterpret_cast<const Record*>(orders);
    long long sum = 0;
    for (int at = 0; at < count; ++at) sum += read(rows[at]);
    return sum;
}

[[gnu::noinline]] static long long by_getters() {
    return sum_of<trades::orders_log>([](const auto& row) { return row.id_ord() + row.amount() + row.isin_id(); });
}

[[gnu::noinline]] static long long by_cast() {
    return sum_of<orders_log>([](const auto& row) { return row.id_ord + row.amount + row.isin_id; });
}

[[gnu::noinline]] static long long by_decimal() {
    return sum_of<trades::orders_log>([](const auto& row) { return row.price().mantissa(); });
}

[[gnu::noinline]] static long long by_c_getter() {
    return sum_of<orders_log>([](const auto& row) {
        long long mantissa;
        if (orders_log_get_price(&row, &mantissa)) std::abort();
        return mantissa;
    });
}

static void race(const char* what, long long (*ours)(), long long (*peer)()) {
    long long (*volatile sides[])() = {ours, peer};
    double times[2][rounds];
    assert(sides[0]() == sides[1]());
    for (int round = 0; round < rounds; ++round) {
        for (int side = 0; side < 2; ++side) {
            const std::clock_t started = std::clock();
            for (int pass = 0; pass < passes; ++pass) sides[side]();
            times[side][round] = 1e9 * (std::clock() - started) / CLOCKS_PER_SEC / passes / count;
        }
    }
    for (auto& side : times) std::sort(side, side + rounds);
    const double own = times[0][rounds / 2], other = times[1][rounds / 2];
    std::printf("| %s | %.2f | %.2f | %.2f |\n", what, own, other, own / other);
}

int main() {
    for (int at = 0; at < count; ++at) {
        orders[at].set_id_ord(std::rand()), orders[at].set_amount(at), orders[at].set_isin_id(std::rand());
        orders[at].set_price({1LL * std::rand() * (std::rand() % 100000) * (at % 8 ? 1 : -1), 5});
    }
    race("three getters, against a cast, ns", by_getters, by_cast);
    race("a d16.5 to its mantissa, against the C getter, ns", by_decimal, by_c_getter);
}
