// Takes a snapshot of the stream TRADES, and prints its best prices.
#include <cgate.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <string>

#include "trades.h"

namespace {

volatile std::sig_atomic_t is_interrupted = 0;

void on_interrupt(int) { is_interrupted = 1; }

struct Order {
    bool is_bid;
    long long price; // times 10^5
};

struct Book {
    std::map<long long, Order> orders;
    bool is_whole = false;
};

CG_RESULT CG_API on_message(cg_conn_t *, cg_listener_t *listener, cg_msg_t *message, void *user) {
    Book &book = *static_cast<Book *>(user);
    cg_scheme_desc_t *live = nullptr;
    char why[256] = "";
    if (message->type == CG_MSG_OPEN && (cg_lsn_getscheme(listener, &live) || Trades::Trades_verify(live, why, sizeof why))) {
        std::fprintf(stderr, "the scheme has changed: %s\n", why);
        return CG_ERR_INTERNAL;
    }
    book.is_whole |= message->type == CG_MSG_P2REPL_ONLINE;
    if (book.is_whole || message->type != CG_MSG_STREAM_DATA) return CG_ERR_OK;
    if (reinterpret_cast<cg_msg_streamdata_t *>(message)->msg_index != Trades::orders_log_index) return CG_ERR_OK;

    const auto *row = static_cast<const Trades::orders_log *>(message->data);
    const long long id = row->id_ord;
    Order order = {row->dir == Side_Buy, 0};
    if (Trades::orders_log_get_price(row, &order.price)) return CG_ERR_INTERNAL;
    if (row->replAct || row->action == PrivateAction_Cancel || !row->amount_rest) book.orders.erase(id);
    else book.orders[id] = order;
    return CG_ERR_OK;
}

// Until the snapshot is whole, anything fails, or Ctrl-C comes.
void follow(cg_conn_t *conn, cg_listener_t *listener, const Book &book) {
    uint32_t state = CG_STATE_OPENING;
    if (cg_conn_open(conn, "")) return;
    while (!is_interrupted && !cg_conn_getstate(conn, &state) && state == CG_STATE_OPENING) cg_conn_process(conn, 10, nullptr);
    if (cg_lsn_open(listener, "")) return;
    while (!is_interrupted && !book.is_whole && !cg_lsn_getstate(listener, &state) &&
           (state == CG_STATE_OPENING || state == CG_STATE_ACTIVE))
        cg_conn_process(conn, 10, nullptr);
}

} // namespace

int main() {
    Book book;
    cg_conn_t *conn = nullptr;
    cg_listener_t *listener = nullptr;
    const std::string url = std::string("p2repl://TRADES;scheme=") + Trades::Trades_scheme_string;
    std::signal(SIGINT, on_interrupt);
    if (cg_env_open("key=11111111") || cg_conn_new("p2tcp://127.0.0.1:4001;app_name=best", &conn) ||
        cg_lsn_new(conn, url.c_str(), on_message, &book, &listener)) return 1;
    follow(conn, listener, book);
    cg_lsn_close(listener), cg_lsn_destroy(listener);
    cg_conn_close(conn), cg_conn_destroy(conn);
    cg_env_close();
    if (!book.is_whole) return 1;

    long long bid = 0, ask = 0;
    for (const auto &each : book.orders) {
        const Order &order = each.second;
        if (order.is_bid && order.price > bid) bid = order.price;
        if (!order.is_bid && (!ask || order.price < ask)) ask = order.price;
    }
    std::printf("bid %.2f, ask %.2f\n", bid / 1e5, ask / 1e5);
}
