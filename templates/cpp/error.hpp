
/** Why something was refused. */
enum class errc {
    ok,
    out_of_range,
    too_precise,
    not_a_number,
    too_long,
    bad_text,
    bad_decimal,
    bad_time,
    wrong_size,
    unknown_table,
    ambiguous_id,
    scheme_differs,
    library_failed,
    handler_threw,
};

/**
 * A function that takes `error* why` returns false and writes its failure there. Given no `why`, it throws the error.
 * Without exceptions, it prints the error and aborts.
 */
class error : public std::exception {
public:
    error() = default;
    error(errc code, std::string message) : code_(code), message_(std::move(message)) {}

    errc code() const noexcept { return code_; }
    const char* what() const noexcept override { return message_.c_str(); }
    explicit operator bool() const noexcept { return code_ != errc::ok; }

private:
    errc code_ = errc::ok;
    std::string message_;
};

namespace detail {

constexpr const char* explain(errc code) noexcept {
    switch (code) {
    case errc::out_of_range: return "the value is out of range";
    case errc::too_precise: return "the value has too many digits after the point";
    case errc::not_a_number: return "the text is not a decimal number";
    case errc::too_long: return "the value is too long";
    case errc::bad_text: return "the text is not UTF-8, or has a character that the field cannot hold";
    case errc::bad_decimal: return "the bytes are not a decimal";
    case errc::bad_time: return "there is no such time";
    default: return "it failed";
    }
}

[[noreturn]] inline void throw_error(errc code, const char* message) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw error(code, message);
#else
    std::fprintf(stderr, "schemetool: %s (error %d)\n", message, static_cast<int>(code));
    std::abort();
#endif
}

inline void require(errc code) {
    if (code != errc::ok) throw_error(code, explain(code));
}

inline bool refuse(error* why, errc code, const std::string& message) {
    if (!why) throw_error(code, message.c_str());
    *why = error(code, message);
    return false;
}

/** The field that is being set, and where a refusal goes. */
struct target {
    const char* table;
    const char* field;
    error* why;

    bool refuse(errc code) const {
        return detail::refuse(why, code, std::string(table) + '.' + field + ": " + explain(code));
    }
};

} // namespace detail
