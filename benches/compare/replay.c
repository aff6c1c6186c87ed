/* `replay [N]` takes the stream FEED through N listeners, and prints the count of orders and the sum of their amounts. */
#include <cgate.h>
#include <stdio.h>
#include <stdlib.h>

#include "trades.h"

static long long orders, amounts;

static uint32_t on_message(cg_conn_t *conn, cg_listener_t *listener, struct cg_msg_t *message, void *user) {
    if (message->type == CG_MSG_STREAM_DATA) orders++, amounts += ((struct orders_log *)message->data)->amount;
    return 0;
}

int main(int argc, char **argv) {
    cg_conn_t *conn;
    cg_listener_t *listener;
    if (cg_env_open("") || cg_conn_new("p2tcp://offline", &conn) || cg_conn_open(conn, "")) return 1;
    for (int left = argc > 1 ? atoi(argv[1]) : 1; left; left--)
        if (cg_lsn_new(conn, "p2repl://FEED", on_message, NULL, &listener) || cg_lsn_open(listener, "")) return 1;
    while (cg_conn_process(conn, 0, NULL) == CG_ERR_OK) {}
    return printf("%lld %lld\n", orders, amounts) < 0;
}
