// Follows the stream TRADES, and answers the first live offer with one order. docs/cpp.md shows how to run it.
#include <cgate.h>

#include <csignal>
#include <iostream>

#include "commands.hpp"
#include "trades.hpp"

static volatile std::sig_atomic_t is_interrupted = 0;

// Closes an object that has failed, and opens one that is closed.
template <class Object, class GetState, class Open, class Close>
static bool keep_open(Object* object, GetState get_state, Open open, Close close) {
    std::uint32_t state = CG_STATE_ERROR;
    get_state(object, &state);
    if (state == CG_STATE_ERROR) close(object);
    if (state == CG_STATE_CLOSED) open(object, "");
    return state == CG_STATE_ACTIVE;
}

int main() {
    bool is_live = false, has_posted = false, is_done = false;
    std::optional<commands::PlaceOrder> order;
    schemetool::error failure;

    schemetool::stream_listener on_stream(trades::scheme(), [&](const trades::orders_log& row) {
        std::cout << "order " << row.id_ord() << ": " << row.dir() << ' ' << row.amount_rest() << " at " << row.price() << '\n';
        if (!is_live || order || row.replAct() || row.dir() != trades::Side::Sell || !row.amount_rest()) return;
        commands::PlaceOrder bid;
        bid.set_isin_id(row.isin_id());
        bid.set_dir(1);
        bid.set_amount(1);
        bid.set_price(row.price());
        order = bid;
    }, [&](const cg_msg_t& event) {
        if (event.type == CG_MSG_P2REPL_ONLINE) is_live = true;
        // Every row will come again, and is history until the next ONLINE.
        if (event.type == CG_MSG_CLOSE || event.type == CG_MSG_P2REPL_LIFENUM) is_live = false, order.reset();
    });
    schemetool::reply_listener on_reply(commands::scheme(), [&](const auto& reply, std::uint32_t) {
        std::cout << reply << '\n';
        is_done = true;
    }, [&](const cg_msg_t& event) {
        if (event.type == CG_MSG_P2MQ_TIMEOUT || event.type == CG_MSG_DATA) std::cout << "no known reply\n", is_done = true;
    });

    cg_conn_t* conn = nullptr;
    cg_listener_t *stream = nullptr, *replies = nullptr;
    cg_publisher_t* publisher = nullptr;
    const auto stream_url = std::string("p2repl://TRADES;scheme=") + trades::scheme_string;
    const auto url = std::string("p2mq://ORDERS;category=FORTS_MSG;name=orders;timeout=60000;scheme=") + commands::scheme_string;
    std::signal(SIGINT, [](int) { is_interrupted = 1; });
    if (cg_env_open("key=11111111") || cg_conn_new("p2tcp://127.0.0.1:4001;app_name=trader", &conn) ||
        cg_lsn_new(conn, stream_url.c_str(), on_stream.callback, &on_stream, &stream) || cg_pub_new(conn, url.c_str(), &publisher) ||
        cg_lsn_new(conn, "p2mqreply://;ref=orders", on_reply.callback, &on_reply, &replies)) return 1;

    while (!is_done && !is_interrupted && !failure) {
        cg_conn_process(conn, 10, nullptr);
        failure = on_stream.failure() ? on_stream.failure() : on_reply.failure();
        if (failure || !keep_open(conn, cg_conn_getstate, cg_conn_open, cg_conn_close)) continue;
        const bool can_post = keep_open(publisher, cg_pub_getstate, cg_pub_open, cg_pub_close) &&
                              keep_open(replies, cg_lsn_getstate, cg_lsn_open, cg_lsn_close);
        if (can_post && keep_open(stream, cg_lsn_getstate, cg_lsn_open, cg_lsn_close) && order && !has_posted) {
            has_posted = true; // never again, since a post that has failed may still have left
            schemetool::post(publisher, *order, 42, CG_PUB_NEEDREPLY, &failure);
        }
    }

    if (failure) std::cerr << failure.what() << '\n';
    cg_lsn_close(replies), cg_lsn_destroy(replies);
    cg_pub_close(publisher), cg_pub_destroy(publisher);
    cg_lsn_close(stream), cg_lsn_destroy(stream);
    cg_conn_close(conn), cg_conn_destroy(conn);
    return cg_env_close() || failure;
}
