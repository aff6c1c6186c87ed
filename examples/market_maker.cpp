// Keeps a bid and an ask at the best prices until it has 20 fills, or as many as its argument says.
// docs/exchange.md shows how to run it. It does not recover from a break, so on the real exchange it could leave orders behind.
#include <cgate.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>

#include "aggr.hpp"
#include "srv.hpp"
#include "trade.hpp"

using Price = schemetool::decimal<16, 5>;
constexpr int isin_id = 7, buy = 1, sell = 2, book_or_cancel = 4, would_trade = 82, no_such_order = 14;
constexpr int max_position = 3;
constexpr const char *client_code = "001", *comment = "market_maker";

static volatile std::sig_atomic_t is_interrupted = 0;

// An order is known by its ext_id, since its rows may come before its reply.
struct Quote {
    enum { none, placing, resting, cancelling } state = none;
    int ext_id = 0;
    std::int64_t order_id = 0;
    Price price;
};

struct Robot {
    cg_publisher_t* publisher = nullptr;
    std::map<std::int64_t, aggr::orders_aggr> slots; // by replID, since a slot may change its price and side
    std::map<int, Quote> quotes{{buy, {}}, {sell, {}}};
    int last_ext_id = 0;
    std::int64_t wanted_fills = 20, fills = 0, position = 0;

    bool is_stopping() const { return is_interrupted || fills >= wanted_fills; }
    bool is_done() const { return is_stopping() && quotes.at(buy).state == Quote::none && quotes.at(sell).state == Quote::none; }

    std::optional<Price> wanted_price(int side) const {
        std::optional<Price> best;
        if (is_stopping() || (side == buy ? position : -position) >= max_position) return best;
        for (const auto& [id, slot] : slots) {
            if (slot.replAct() || slot.isin_id() != isin_id || slot.dir() != side || !slot.volume()) continue;
            if (!best || (side == buy ? slot.price() > *best : slot.price() < *best)) best = slot.price();
        }
        return best;
    }

    void requote(int side, Quote& quote) {
        const auto price = wanted_price(side);
        if (quote.state == Quote::none && price) {
            quote = {Quote::placing, ++last_ext_id, 0, *price};
            srv::AddOrder add;
            add.set_isin_id(isin_id), add.set_client_code(client_code), add.set_comment(comment), add.set_ext_id(quote.ext_id);
            add.set_dir(side), add.set_type(book_or_cancel), add.set_amount(1), add.set_price(*price);
            schemetool::post(publisher, add, quote.ext_id, CG_PUB_NEEDREPLY);
        } else if (quote.state == Quote::resting && (!price || *price != quote.price)) {
            quote.state = Quote::cancelling;
            srv::DelOrder cancel;
            cancel.set_isin_id(isin_id), cancel.set_client_code(client_code), cancel.set_order_id(quote.order_id);
            schemetool::post(publisher, cancel, quote.ext_id, CG_PUB_NEEDREPLY);
        }
    }

    void on_row(const trade::orders_log& row) {
        Quote& quote = quotes.at(row.dir());
        if (row.comment() != comment || row.ext_id() != quote.ext_id) return;
        quote.order_id = row.private_order_id();
        quote.state = row.private_amount_rest() ? Quote::resting : Quote::none;
    }

    void on_row(const trade::user_deal& deal) {
        const bool has_bought = deal.comment_buy() == comment;
        if (!has_bought && deal.comment_sell() != comment) return;
        ++fills;
        position += has_bought ? deal.xamount() : -deal.xamount();
        std::cout << deal.moment() << (has_bought ? " bought " : " sold ") << deal.xamount() << " at " << deal.price() << '\n';
    }

    template <class Reply>
    void on_reply(const Reply& reply, int ext_id) {
        if constexpr (std::is_same_v<Reply, srv::FORTS_MSG179> || std::is_same_v<Reply, srv::FORTS_MSG177>) {
            // An order is gone if a fill was faster than its cancel, or if a new session has dropped it with no row.
            const bool is_gone = reply.code() == would_trade || reply.code() == no_such_order;
            for (auto& [side, quote] : quotes)
                if (is_gone && quote.ext_id == ext_id) quote = {};
            if (is_gone || !reply.code()) return;
        }
        throw std::runtime_error(to_string(reply));
    }
};

// Opens an object that is closed, and tells whether it is ready.
template <class Object, class GetState, class Open>
static bool is_open(Object* object, GetState get_state, Open open) {
    std::uint32_t state = CG_STATE_ERROR;
    get_state(object, &state);
    if (state == CG_STATE_ERROR || (state == CG_STATE_CLOSED && open(object, "")))
        throw std::runtime_error("the connection, a stream or the publisher has failed");
    return state == CG_STATE_ACTIVE;
}

int main(int argc, char** argv) {
    Robot robot;
    if (argc > 1) robot.wanted_fills = std::atoll(argv[1]);
    bool has_book = false, has_own_rows = false, is_book_whole = true;
    schemetool::stream_listener on_book(aggr::scheme(), [&](const aggr::orders_aggr& slot) { robot.slots[slot.replID()] = slot; },
        [&](const cg_msg_t& event) {
            has_book |= event.type == CG_MSG_P2REPL_ONLINE;
            if (event.type == CG_MSG_TN_BEGIN || event.type == CG_MSG_TN_COMMIT) is_book_whole = event.type == CG_MSG_TN_COMMIT;
        });
    // Rows from before ONLINE are of earlier runs.
    schemetool::stream_listener on_own(trade::scheme(), schemetool::overloaded{
        [&](const trade::orders_log& row) { if (has_own_rows) robot.on_row(row); },
        [&](const trade::user_deal& deal) { if (has_own_rows) robot.on_row(deal); },
    }, [&](const cg_msg_t& event) { has_own_rows |= event.type == CG_MSG_P2REPL_ONLINE; });
    schemetool::reply_listener on_reply(srv::scheme(), [&](const auto& reply, int ext_id) { robot.on_reply(reply, ext_id); },
        [](const cg_msg_t& event) { if (event.type == CG_MSG_P2MQ_TIMEOUT) throw std::runtime_error("a command has timed out"); });

    cg_conn_t* conn = nullptr;
    cg_listener_t *book = nullptr, *own = nullptr, *replies = nullptr;
    const auto book_url = std::string("p2repl://FORTS_AGGR5_REPL;scheme=") + aggr::scheme_string;
    const auto own_url = std::string("p2repl://FORTS_TRADE_REPL;scheme=") + trade::scheme_string;
    const auto url = std::string("p2mq://FORTS_SRV;category=FORTS_MSG;name=orders;timeout=5000;scheme=") + srv::scheme_string;
    std::signal(SIGINT, [](int) { is_interrupted = 1; });
    if (cg_env_open("key=11111111") || cg_conn_new("p2tcp://127.0.0.1:4001;app_name=market_maker", &conn) ||
        cg_lsn_new(conn, book_url.c_str(), on_book.callback, &on_book, &book) ||
        cg_lsn_new(conn, own_url.c_str(), on_own.callback, &on_own, &own) || cg_pub_new(conn, url.c_str(), &robot.publisher) ||
        cg_lsn_new(conn, "p2mqreply://;ref=orders", on_reply.callback, &on_reply, &replies)) return 1;

    try {
        while (!robot.is_done()) {
            cg_conn_process(conn, 10, nullptr);
            for (const auto& failure : {on_book.failure(), on_own.failure(), on_reply.failure()})
                if (failure) throw failure;
            bool is_ready = is_open(conn, cg_conn_getstate, cg_conn_open) && is_open(robot.publisher, cg_pub_getstate, cg_pub_open);
            for (auto* listener : {replies, own, book}) is_ready = is_ready && is_open(listener, cg_lsn_getstate, cg_lsn_open);
            if (!is_ready || !has_book || !has_own_rows || !is_book_whole) continue;
            for (auto& [side, quote] : robot.quotes) robot.requote(side, quote);
        }
        // The rows of a last fill may come after the reply to its cancel.
        for (int turn = 0; turn < 100; ++turn) cg_conn_process(conn, 10, nullptr);
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
    }
    std::cout << robot.fills << " fills, position " << robot.position << '\n';

    for (auto* listener : {replies, own, book}) cg_lsn_close(listener), cg_lsn_destroy(listener);
    cg_pub_close(robot.publisher), cg_pub_destroy(robot.publisher);
    cg_conn_close(conn), cg_conn_destroy(conn);
    return cg_env_close() || !robot.is_done();
}
