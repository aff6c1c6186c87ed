/* Stands in front of the gateway, and times the way from a row's callback to the first cg_pub_post. For a program that posts
 * at the commit, that is the last row's callback and then the commit's. When the environment closes, it prints the count,
 * the median, and the 99th and 99.9th percentiles, in nanoseconds. */
#define _GNU_SOURCE
#include <cgate.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static CG_LISTENER_CB on_stream;
static long long entered, samples[1 << 20];
static size_t count;

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static CG_RESULT timed(cg_conn_t *conn, cg_listener_t *listener, struct cg_msg_t *message, void *user) {
    static long long in_last_row;
    long long started = now();
    entered = started - (message->type == CG_MSG_TN_COMMIT ? in_last_row : 0);
    CG_RESULT result = on_stream(conn, listener, message, user);
    in_last_row = now() - started;
    entered = 0;
    return result;
}

CG_RESULT cg_lsn_new(cg_conn_t *conn, const char *url, CG_LISTENER_CB callback, void *user, cg_listener_t **out) {
    if (strstr(url, "://FEED") || strstr(url, "://FORTS_AGGR")) on_stream = callback, callback = timed;
    return NEXT(cg_lsn_new)(conn, url, callback, user, out);
}

CG_RESULT cg_pub_post(cg_publisher_t *publisher, struct cg_msg_t *message, uint32_t flags) {
    if (entered && count < sizeof samples / sizeof *samples) samples[count++] = now() - entered;
    entered = 0;
    return NEXT(cg_pub_post)(publisher, message, flags);
}

static int compare(const void *a, const void *b) { return (*(long long *)a > *(long long *)b) - (*(long long *)a < *(long long *)b); }

CG_RESULT cg_env_close(void) {
    qsort(samples, count, sizeof *samples, compare);
    printf("%zu %lld %lld %lld\n", count, samples[count / 2], samples[count * 99 / 100], samples[count * 999 / 1000]);
    return NEXT(cg_env_close)();
}
