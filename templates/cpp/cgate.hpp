
namespace detail {

inline bool check_call(CG_RESULT result, const char* function, error* why) {
    return result == CG_ERR_OK || refuse(why, errc::library_failed, function + (" returned " + std::to_string(result)));
}

struct ignore_events {
    void operator()(const cg_msg_t&) const noexcept {}
};

/** What both kinds of listener share: the callback, and its failure. */
template <class Listener>
class listener_base {
public:
    listener_base() = default;
    listener_base(const listener_base&) = delete;
    listener_base& operator=(const listener_base&) = delete;

    /** For `cg_lsn_new`, with this object's address as the user's data. */
    static CG_RESULT CG_API callback(cg_conn_t*, cg_listener_t* listener, cg_msg_t* message, void* user) noexcept {
        Listener& self = *static_cast<Listener*>(user);
        if (message->type == CG_MSG_OPEN) self.failure_ = error();
        // What follows a lost row, such as its commit or the state to resume from, would hide the loss.
        if (self.failure_ && message->type != CG_MSG_CLOSE) return CG_ERR_INTERNAL;
        error fault;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            self.handle(listener, *message, &fault);
        } catch (const error& thrown) {
            fault = error(thrown ? thrown.code() : errc::handler_threw, thrown.what());
        } catch (const std::exception& thrown) {
            fault = error(errc::handler_threw, thrown.what());
        } catch (...) {
            fault = error(errc::handler_threw, "a handler threw an exception");
        }
#else
        self.handle(listener, *message, &fault);
#endif
        if (!fault) return CG_ERR_OK;
        if (!self.failure_) self.failure_ = std::move(fault);
        return CG_ERR_INTERNAL;
    }

    /** Why the callback returned an error, on which the library closes the listener. The next OPEN clears it. */
    const error& failure() const noexcept { return failure_; }

private:
    error failure_;
};

} // namespace detail

/**
 * Turns handlers into the callback of a stream's listener. `on_row` takes a record, and may also take its `null_map`.
 * At OPEN, each table that it takes is found by name and verified. `on_event` gets every message but the rows.
 */
template <class Scheme, class OnRow, class OnEvent = detail::ignore_events>
class stream_listener : public detail::listener_base<stream_listener<Scheme, OnRow, OnEvent>> {
public:
    stream_listener(Scheme, OnRow on_row, OnEvent on_event = {})
        : on_row_(std::move(on_row)), on_event_(std::move(on_event)) {}

private:
    friend class detail::listener_base<stream_listener>;
    using route = void (stream_listener::*)(const cg_msg_streamdata_t&, error*);

    template <class Record>
    static constexpr bool takes_nulls = std::is_invocable_v<OnRow&, const Record&, null_map<Record>>;

    template <class Record>
    static constexpr bool takes = takes_nulls<Record> || std::is_invocable_v<OnRow&, const Record&>;

    void handle(cg_listener_t* listener, const cg_msg_t& message, error* why) {
        if (message.type == CG_MSG_STREAM_DATA) {
            const auto& row = reinterpret_cast<const cg_msg_streamdata_t&>(message);
            if (row.msg_index >= routes_.size()) {
                detail::refuse_index(why, row.msg_index);
            } else if (const route to = routes_[row.msg_index]) {
                (this->*to)(row, why);
            }
        } else if (message.type != CG_MSG_OPEN || find_tables(Scheme(), listener, why)) {
            on_event_(message);
        }
    }

    template <class... Records>
    bool find_tables(table_list<Records...>, cg_listener_t* listener, error* why) {
        static_assert(std::disjunction_v<std::bool_constant<takes<Records>>...>,
                      "the handler takes no table of this scheme");
        cg_scheme_desc_t* live = nullptr;
        if (!detail::check_call(cg_lsn_getscheme(listener, &live), "cg_lsn_getscheme", why)) return false;
        routes_.clear();
        for (const auto* table = live ? live->messages : nullptr; table; table = table->next)
            routes_.push_back(nullptr);
        for (const auto add : {&stream_listener::add_route<Records>...}) {
            if (!(this->*add)(live, why)) return false;
        }
        return true;
    }

    template <class Record>
    bool add_route([[maybe_unused]] const cg_scheme_desc_t* live, [[maybe_unused]] error* why) {
        if constexpr (takes<Record>) {
            const std::optional<std::size_t> index = detail::find_table(detail::info_of<Record>, live, why);
            if (!index) return false;
            routes_[*index] = &stream_listener::deliver<Record>;
        } else {
            // Its rows would be skipped in silence.
            static_assert(
                !std::is_invocable_v<OnRow&, Record&> && !std::is_invocable_v<OnRow&, Record&, null_map<Record>> &&
                    !std::is_invocable_v<OnRow&, const Record&, null_map<Record>&>,
                "a handler must take its record, and its null_map, by value or by const reference");
        }
        return true;
    }

    template <class Record>
    void deliver(const cg_msg_streamdata_t& row, error* why) {
        if constexpr (takes_nulls<Record>) {
            null_map<Record> nulls;
            if (!nulls.assign(row.nulls, row.num_nulls, why)) return;
            detail::deliver<Record>(
                row.data, row.data_size, [&](const Record& record) { on_row_(record, nulls); }, why);
        } else {
            detail::deliver<Record>(row.data, row.data_size, on_row_, why);
        }
    }

    OnRow on_row_;
    OnEvent on_event_;
    std::vector<route> routes_;
};

/**
 * Turns handlers into the callback of a listener for replies. `on_reply` takes any reply of the scheme, and the
 * `user_id` of its command. `on_event` gets every other message: a timeout, or a reply whose id the scheme lacks.
 */
template <class Scheme, class OnReply, class OnEvent>
class reply_listener : public detail::listener_base<reply_listener<Scheme, OnReply, OnEvent>> {
public:
    reply_listener(Scheme, OnReply on_reply, OnEvent on_event)
        : on_reply_(std::move(on_reply)), on_event_(std::move(on_event)) {}

private:
    friend class detail::listener_base<reply_listener>;

    void handle(cg_listener_t*, const cg_msg_t& message, error* why) {
        if (message.type == CG_MSG_DATA) {
            const auto& reply = reinterpret_cast<const cg_msg_data_t&>(message);
            const std::uint32_t user_id = reply.user_id;
            const auto visitor = [&](const auto& record) { on_reply_(record, user_id); };
            if (Scheme::visit_reply(reply.msg_id, reply.data, reply.data_size, visitor, why)) return;
            if (why->code() != errc::unknown_table) return;
            *why = error();
        }
        on_event_(message);
    }

    OnReply on_reply_;
    OnEvent on_event_;
};

/** Verifies the command against the publisher's scheme, and posts it once. `post_flags` are those of `cg_pub_post`. */
template <class Command>
bool post(cg_publisher_t* publisher, const Command& command, std::uint32_t user_id, std::uint32_t post_flags,
          error* why = nullptr) {
    cg_scheme_desc_t* live = nullptr;
    cg_msg_t* message = nullptr;
    if (!detail::check_call(cg_pub_getscheme(publisher, &live), "cg_pub_getscheme", why)) return false;
    if (!detail::find_table(detail::info_of<Command>, live, why)) return false;
    if (!detail::check_call(cg_pub_msgnew(publisher, CG_KEY_NAME, Command::table_name, &message), "cg_pub_msgnew", why))
        return false;
    const std::size_t size = message->data_size;
    if (!detail::is_size_of<Command>(size)) {
        cg_pub_msgfree(publisher, message);
        return detail::refuse_size(why, "a new message", Command::table_name, sizeof command, size);
    }
    std::memcpy(message->data, &command, size);
    reinterpret_cast<cg_msg_data_t*>(message)->user_id = user_id;
    const CG_RESULT result = cg_pub_post(publisher, message, post_flags);
    cg_pub_msgfree(publisher, message);
    return detail::check_call(result, "cg_pub_post", why);
}
