/* Cancels an order at every hundredth row of the stream FEED. */
#include <cgate.h>
#include <stdio.h>

#include "commands.h"
#include "trades.h"

static cg_publisher_t *publisher;

static CG_RESULT on_row(cg_conn_t *conn, cg_listener_t *listener, struct cg_msg_t *message, void *user) {
    static uint32_t user_id;
    const struct orders_log *order = message->data;
    size_t index = CancelOrder_index;
    struct cg_msg_t *command;
    if (message->type != CG_MSG_STREAM_DATA || ((struct cg_msg_streamdata_t *)message)->msg_index != orders_log_index || order->replRev % 100) return 0;
    if (cg_pub_msgnew(publisher, CG_KEY_INDEX, &index, &command)) return CG_ERR_INTERNAL;
    ((struct CancelOrder *)command->data)->order_id = order->id_ord;
    ((struct cg_msg_data_t *)command)->user_id = ++user_id;
    return cg_pub_post(publisher, command, CG_PUB_NEEDREPLY) | cg_pub_msgfree(publisher, command);
}

static CG_RESULT on_reply(cg_conn_t *conn, cg_listener_t *listener, struct cg_msg_t *message, void *user) { return 0; }

int main(void) {
    cg_conn_t *conn;
    cg_listener_t *stream, *replies;
    char url[64 + sizeof Commands_scheme_string];
    snprintf(url, sizeof url, "p2mq://ORDERS;name=out;scheme=%s", Commands_scheme_string);
    if (cg_env_open("") || cg_conn_new("p2tcp://offline", &conn) || cg_conn_open(conn, "") || cg_pub_new(conn, url, &publisher) ||
        cg_pub_open(publisher, "") || cg_lsn_new(conn, "p2mqreply://;ref=out", on_reply, NULL, &replies) || cg_lsn_open(replies, "") ||
        cg_lsn_new(conn, "p2repl://FEED", on_row, NULL, &stream) || cg_lsn_open(stream, "")) return 1;
    while (cg_conn_process(conn, 0, NULL) == CG_ERR_OK) {}
    return cg_pub_destroy(publisher) || cg_lsn_destroy(replies) || cg_lsn_destroy(stream) || cg_conn_destroy(conn) || cg_env_close();
}
