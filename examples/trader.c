/* Follows the stream TRADES, and when it is online places one order. docs/gateway.md shows how to
 * build and run it. It is an ordinary CGate program, and knows nothing of the gateway. */
#include <cgate.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "trades.h"

struct trader {
    long long best_ask; /* times 10^5 */
    int is_online, has_posted, is_done;
};

static volatile sig_atomic_t is_interrupted;

static void on_interrupt(int signal_number) { is_interrupted = signal_number; }

static uint32_t on_stream(cg_conn_t *conn, cg_listener_t *listener, struct cg_msg_t *message, void *user) {
    struct trader *trader = user;
    struct cg_scheme_desc_t *live;
    char why[256];
    (void)conn;
    if (message->type == CG_MSG_OPEN && !cg_lsn_getscheme(listener, &live) && FutTrade_verify(live, why, sizeof why)) {
        fprintf(stderr, "the scheme has changed: %s\n", why);
        trader->is_done = 1;
        return CG_ERR_INTERNAL;
    } else if (message->type == CG_MSG_P2REPL_ONLINE) {
        trader->is_online = 1;
    } else if (message->type == CG_MSG_CLOSE || message->type == CG_MSG_P2REPL_LIFENUM) {
        /* Every row will come again, and is history until the next ONLINE. */
        trader->is_online = 0;
        trader->best_ask = 0;
    } else if (message->type == CG_MSG_STREAM_DATA && ((struct cg_msg_streamdata_t *)message)->msg_index == orders_log_index) {
        const struct orders_log *order = message->data;
        long long price;
        if (order->replAct || orders_log_get_price(order, &price)) return CG_ERR_OK;
        printf("order %lld: %s %lld at %.2f\n", order->id_ord, order->dir == 1 ? "buy" : "sell", order->amount_rest, price / 1e5);
        if (order->dir == 2 && (!trader->best_ask || price < trader->best_ask)) trader->best_ask = price;
    }
    return CG_ERR_OK;
}

static uint32_t on_reply(cg_conn_t *conn, cg_listener_t *listener, struct cg_msg_t *message, void *user) {
    (void)conn, (void)listener;
    if (message->type != CG_MSG_DATA && message->type != CG_MSG_P2MQ_TIMEOUT) return CG_ERR_OK;
    if (message->type == CG_MSG_P2MQ_TIMEOUT) puts("no reply");
    else if (((struct cg_msg_data_t *)message)->msg_id == OrderPlaced_msgid) OrderPlaced_print(message->data, stdout);
    else if (((struct cg_msg_data_t *)message)->msg_id == Failure_msgid) Failure_print(message->data, stdout);
    ((struct trader *)user)->is_done = 1;
    return CG_ERR_OK;
}

static uint32_t buy(cg_publisher_t *publisher, long long price) {
    struct cg_msg_t *message;
    struct PlaceOrder *order;
    uint32_t result = cg_pub_msgnew(publisher, CG_KEY_NAME, "PlaceOrder", &message);
    if (result) return result;
    order = message->data;
    order->isin_id = 7;
    order->dir = 1;
    order->amount = 2;
    snprintf(order->price, sizeof order->price, "%d.%05d", (int)(price / 100000), (int)(price % 100000));
    ((struct cg_msg_data_t *)message)->user_id = 42;
    result = cg_pub_post(publisher, message, CG_PUB_NEEDREPLY);
    cg_pub_msgfree(publisher, message);
    return result;
}

/* Each object is closed when it has failed, and opened when it is closed. */
#define KEEP_OPEN(kind, object, state) \
    (cg_##kind##_getstate(object, &state), \
     state == CG_STATE_ERROR ? cg_##kind##_close(object) : state == CG_STATE_CLOSED ? cg_##kind##_open(object, "") : 0, \
     state == CG_STATE_ACTIVE)

int main(void) {
    struct trader trader = {0, 0, 0, 0};
    cg_conn_t *conn;
    cg_listener_t *stream, *replies;
    cg_publisher_t *publisher;
    char stream_url[64 + sizeof FutTrade_scheme_string], url[128 + sizeof Commands_scheme_string];
    uint32_t state;

    signal(SIGINT, on_interrupt);
    snprintf(stream_url, sizeof stream_url, "p2repl://TRADES;scheme=%s", FutTrade_scheme_string);
    snprintf(url, sizeof url, "p2mq://ORDERS;category=FORTS_MSG;name=orders;timeout=60000;scheme=%s", Commands_scheme_string);
    if (cg_env_open("key=11111111") || cg_conn_new("p2tcp://127.0.0.1:4001;app_name=trader", &conn) ||
        cg_lsn_new(conn, stream_url, on_stream, &trader, &stream) || cg_pub_new(conn, url, &publisher) ||
        cg_lsn_new(conn, "p2mqreply://;ref=orders", on_reply, &trader, &replies)) return 1;

    while (!trader.is_done && !is_interrupted) {
        int is_ready;
        if (!KEEP_OPEN(conn, conn, state)) continue;
        cg_conn_process(conn, 10, NULL);
        is_ready = KEEP_OPEN(lsn, stream, state);
        is_ready &= KEEP_OPEN(pub, publisher, state);
        is_ready &= KEEP_OPEN(lsn, replies, state);
        if (is_ready && trader.is_online && trader.best_ask && !trader.has_posted) {
            /* It is never posted again, since a post that has failed may still have left. */
            trader.has_posted = 1;
            if (buy(publisher, trader.best_ask)) {
                puts("the order could not be posted");
                break;
            }
        }
    }

    cg_pub_close(publisher), cg_pub_destroy(publisher);
    cg_lsn_close(replies), cg_lsn_destroy(replies);
    cg_lsn_close(stream), cg_lsn_destroy(stream);
    cg_conn_close(conn), cg_conn_destroy(conn);
    return (int)cg_env_close();
}
