/* Keeps a bid and an ask at the best prices, with the least code that can do so: no limits, no recovery, and no own log. */
#include <cgate.h>
#include <stdio.h>

#include "levels.h"
#include "service.h"

enum { SLOTS = 10, TRANSACTIONS = 300000 };

static cg_publisher_t *publisher;
static struct { int dir; int64_t price; } slots[SLOTS + 1];
/* By `dir`. An id of 0 is no order, and -1 a command in flight. */
static struct { int64_t id, price; } quotes[3];
static long transactions;

static void spell(int64_t whole, char *text) {
    int length = 0;
    for (int64_t rest = whole; rest; rest /= 10) length++;
    for (; whole; whole /= 10) text[--length] = '0' + whole % 10;
}

static CG_RESULT post(int dir, int64_t price) {
    size_t index = quotes[dir].id ? MoveOrder_index : AddOrder_index;
    struct cg_msg_t *command;
    if (cg_pub_msgnew(publisher, CG_KEY_INDEX, &index, &command)) return CG_ERR_INTERNAL;
    if (quotes[dir].id) {
        struct MoveOrder *move = command->data;
        *move = (struct MoveOrder){.order_id1 = quotes[dir].id, .client_code = "001", .isin_id = 7};
        spell(price / 100000, move->price1);
    } else {
        struct AddOrder *add = command->data;
        *add = (struct AddOrder){.isin_id = 7, .client_code = "001", .dir = dir, .type = 1, .amount = 1};
        spell(price / 100000, add->price);
    }
    ((struct cg_msg_data_t *)command)->user_id = dir;
    quotes[dir].id = -1;
    quotes[dir].price = price;
    return cg_pub_post(publisher, command, CG_PUB_NEEDREPLY) | cg_pub_msgfree(publisher, command);
}

static CG_RESULT on_levels(cg_conn_t *conn, cg_listener_t *listener, struct cg_msg_t *message, void *user) {
    if (message->type == CG_MSG_STREAM_DATA && ((struct cg_msg_streamdata_t *)message)->msg_index == orders_aggr_index) {
        struct orders_aggr *row = message->data;
        int8_t scale;
        slots[row->replID].dir = row->volume ? row->dir : 0;
        return cg_bcd_get(row->price, &slots[row->replID].price, &scale);
    }
    if (message->type != CG_MSG_TN_COMMIT) return 0;
    transactions++;
    int64_t best[3] = {0};
    for (int at = 1; at <= SLOTS; at++) {
        int dir = slots[at].dir;
        if (!best[dir] || (dir == 1 ? slots[at].price > best[dir] : slots[at].price < best[dir])) best[dir] = slots[at].price;
    }
    for (int dir = 1; dir <= 2; dir++)
        if (best[dir] && quotes[dir].id >= 0 && (!quotes[dir].id || best[dir] != quotes[dir].price) && post(dir, best[dir])) return CG_ERR_INTERNAL;
    return 0;
}

static CG_RESULT on_reply(cg_conn_t *conn, cg_listener_t *listener, struct cg_msg_t *message, void *user) {
    struct cg_msg_data_t *reply = (struct cg_msg_data_t *)message;
    /* Both replies have the new id in the same place, and 0 there after a refusal. */
    if (message->type == CG_MSG_DATA) quotes[reply->user_id].id = ((struct FORTS_MSG179 *)message->data)->order_id;
    return 0;
}

int main(void) {
    cg_conn_t *conn;
    cg_listener_t *levels, *replies;
    if (cg_env_open("") || cg_conn_new("p2tcp://offline", &conn) || cg_conn_open(conn, "") ||
        cg_pub_new(conn, "p2mq://FORTS_SRV;name=out", &publisher) || cg_pub_open(publisher, "") ||
        cg_lsn_new(conn, "p2mqreply://;ref=out", on_reply, NULL, &replies) || cg_lsn_open(replies, "") ||
        cg_lsn_new(conn, "p2repl://FORTS_AGGR5_REPL", on_levels, NULL, &levels) || cg_lsn_open(levels, "")) return 1;
    while (transactions < TRANSACTIONS && cg_conn_process(conn, 100, NULL) == CG_ERR_OK) {}
    /* It allocates nothing. */
    puts("0");
    return cg_pub_destroy(publisher) || cg_lsn_destroy(replies) || cg_lsn_destroy(levels) || cg_conn_destroy(conn) || cg_env_close();
}
