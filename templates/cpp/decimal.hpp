
namespace detail {

/** A character is left out, since '5' would be 53. */
template <class T, class = void>
inline constexpr bool is_integer = false;

template <class T>
inline constexpr bool is_integer<T, std::enable_if_t<std::is_integral_v<T>>> =
    sizeof(T) <= 8 && !std::is_same_v<T, char> && !std::is_same_v<T, wchar_t> && !std::is_same_v<T, decltype(u8'5')> &&
    !std::is_same_v<T, char16_t> && !std::is_same_v<T, char32_t>;

} // namespace detail

/** An argument of any integer type, so that a setter sees the value before it is narrowed. */
class integer {
public:
    template <class T, std::enable_if_t<detail::is_integer<T>, int> = 0>
    constexpr integer(T value) noexcept : bits_(static_cast<std::uint64_t>(value)) {
        if constexpr (std::is_signed_v<T>) is_negative_ = value < 0;
    }

    constexpr std::uint64_t bits() const noexcept { return bits_; }
    constexpr bool is_negative() const noexcept { return is_negative_; }
    constexpr std::uint64_t magnitude() const noexcept { return is_negative_ ? 0 - bits_ : bits_; }

    template <class T>
    constexpr bool fits() const noexcept {
        const integer narrowed = static_cast<T>(bits_);
        return narrowed.bits_ == bits_ && narrowed.is_negative_ == is_negative_;
    }

private:
    std::uint64_t bits_;
    bool is_negative_ = false;
};

template <int Digits, int Scale>
class decimal;

namespace detail {

/** A dN.M field is M, N, then two digits in each byte. Its third byte has the sign. */
constexpr std::size_t decimal_size(int digits, int scale) noexcept {
    return static_cast<std::size_t>(2 + (digits - scale + 1) / 2 + (scale + 1) / 2);
}

} // namespace detail

/** An argument that is a decimal, an integer, or text such as "-101.5". A double is not exact, and is not taken. */
class exact_number {
public:
    exact_number(std::string_view text) noexcept { fault_ = parse(text); }
    exact_number(const std::string& text) noexcept : exact_number(std::string_view(text)) {}
    exact_number(const char* text) noexcept : exact_number(std::string_view(text ? text : "")) {}

    template <class T, std::enable_if_t<detail::is_integer<T> && !std::is_same_v<T, bool>, int> = 0>
    exact_number(T whole) noexcept : exact_number(integer(whole), 0) {}

    template <int Digits, int Scale>
    exact_number(const decimal<Digits, Scale>& value) noexcept : exact_number(value.exact()) {}

    /** The mantissa divided by 10^scale. */
    exact_number(integer mantissa, int scale) noexcept : is_negative_(mantissa.is_negative()) {
        if (scale < 0 || scale > point) {
            fault_ = errc::out_of_range;
            return;
        }
        int at = point + scale;
        for (std::uint64_t rest = mantissa.magnitude(); rest; rest /= 10) {
            digits_[--at] = static_cast<unsigned char>(rest % 10);
        }
    }

    /** The value of a field of type dN.M. */
    exact_number(const unsigned char* field, int digits, int scale) noexcept { fault_ = decode(field, digits, scale); }

    /** Why it is no number, or `errc::ok`. */
    errc fault() const noexcept { return fault_; }

    /** Writes a field of type dN.M, or leaves it as it is. */
    errc encode(unsigned char* field, int digits, int scale) const noexcept {
        if (fault_ != errc::ok) return fault_;
        if (has_digit(0, point - (digits - scale))) return errc::out_of_range;
        if (has_digit(point + scale, 2 * point)) return errc::too_precise;
        field[0] = static_cast<unsigned char>(scale);
        field[1] = static_cast<unsigned char>(digits);
        const unsigned char* pair = digits_ + first_place(digits, scale);
        for (std::size_t at = 2; at < detail::decimal_size(digits, scale); ++at, pair += 2) {
            field[at] = static_cast<unsigned char>(pair[0] * 10 + pair[1]);
        }
        if (is_negative_) field[2] |= 0x80;
        return errc::ok;
    }

    /** The value times 10^scale. Nothing unless that is a whole number of 64 bits. */
    std::optional<std::int64_t> mantissa(int scale) const noexcept {
        if (fault_ != errc::ok || scale < 0 || scale > point) return std::nullopt;
        if (has_digit(point + scale, 2 * point)) return std::nullopt;
        const std::uint64_t limit = (std::uint64_t{1} << 63) - (is_negative_ ? 0 : 1);
        std::uint64_t magnitude = 0;
        for (int at = 0; at < point + scale; ++at) {
            if (magnitude > (limit - digits_[at]) / 10) return std::nullopt;
            magnitude = magnitude * 10 + digits_[at];
        }
        return static_cast<std::int64_t>(is_negative_ ? 0 - magnitude : magnitude);
    }

    /** With `scale` digits after the point, or with more if the value has more. */
    std::string text(int scale) const {
        if (fault_ != errc::ok) return "<bad decimal>";
        std::string out = is_negative_ ? "-" : "";
        int at = 0;
        while (at < point - 1 && !digits_[at]) ++at;
        int end = 2 * point;
        while (end > point && end - point > scale && !digits_[end - 1]) --end;
        for (; at < end; ++at) {
            if (at == point) out += '.';
            out += static_cast<char>('0' + digits_[at]);
        }
        return out;
    }

    /** Negative, zero or positive. It throws if either is no number. */
    int compare(const exact_number& other) const {
        detail::require(fault_);
        detail::require(other.fault_);
        if (is_negative_ != other.is_negative_) return is_negative_ ? -1 : 1;
        const int order = std::memcmp(digits_, other.digits_, sizeof digits_);
        return is_negative_ ? (order < 0) - (order > 0) : order;
    }

private:
    template <int Digits, int Scale>
    friend class decimal;

    static constexpr int point = 64;

    explicit exact_number(errc fault) noexcept : fault_(fault) {}

    static constexpr int first_place(int digits, int scale) noexcept { return point - (digits - scale + 1) / 2 * 2; }

    bool has_digit(int from, int to) const noexcept {
        while (from < to && !digits_[from]) ++from;
        return from < to;
    }

    errc parse(std::string_view text) noexcept {
        const bool has_minus = !text.empty() && text.front() == '-';
        if (has_minus || (!text.empty() && text.front() == '+')) text.remove_prefix(1);
        const std::size_t dot = text.find('.');
        std::string_view whole = text.substr(0, dot);
        std::string_view fraction = dot == text.npos ? std::string_view() : text.substr(dot + 1);
        if (whole.empty() && fraction.empty()) return errc::not_a_number;
        for (const std::string_view part : {whole, fraction}) {
            if (part.find_first_not_of("0123456789") != part.npos) return errc::not_a_number;
        }
        while (!whole.empty() && whole.front() == '0') whole.remove_prefix(1);
        while (!fraction.empty() && fraction.back() == '0') fraction.remove_suffix(1);
        if (whole.size() > point) return errc::out_of_range;
        if (fraction.size() > point) return errc::too_precise;
        unsigned char* next = digits_ + point - whole.size();
        for (const std::string_view part : {whole, fraction}) {
            for (const char digit : part) *next++ = static_cast<unsigned char>(digit - '0');
        }
        is_negative_ = has_minus && has_digit(0, 2 * point);
        return errc::ok;
    }

    errc decode(const unsigned char* field, int digits, int scale) noexcept {
        const int first = first_place(digits, scale);
        bool is_blank = !field[0] && !field[1];
        unsigned char* next = digits_ + first;
        for (std::size_t at = 2; at < detail::decimal_size(digits, scale); ++at) {
            const int pair = field[at] & 0x7f;
            if (pair > 99) return errc::bad_decimal;
            *next++ = static_cast<unsigned char>(pair / 10);
            *next++ = static_cast<unsigned char>(pair % 10);
            is_blank = is_blank && !field[at];
        }
        if (!is_blank && (field[0] != scale || field[1] != digits)) return errc::bad_decimal;
        if (has_digit(first, point - (digits - scale)) || digits_[point + scale]) return errc::bad_decimal;
        is_negative_ = field[2] >= 0x80 && has_digit(first, point + scale);
        return errc::ok;
    }

    unsigned char digits_[2 * point] = {};
    bool is_negative_ = false;
    errc fault_ = errc::ok;
};

inline bool operator==(const exact_number& a, const exact_number& b) { return a.compare(b) == 0; }
inline bool operator!=(const exact_number& a, const exact_number& b) { return a.compare(b) != 0; }
inline bool operator<(const exact_number& a, const exact_number& b) { return a.compare(b) < 0; }
inline bool operator<=(const exact_number& a, const exact_number& b) { return a.compare(b) <= 0; }
inline bool operator>(const exact_number& a, const exact_number& b) { return a.compare(b) > 0; }
inline bool operator>=(const exact_number& a, const exact_number& b) { return a.compare(b) >= 0; }

namespace detail {

/** Reads a field of type dN.M in a few word operations. False for bad bytes, and for more than 18 digits. */
[[gnu::always_inline]] inline bool read_short_mantissa(const unsigned char* field, int digits, int scale,
                                                       std::int64_t& mantissa) noexcept {
    constexpr std::uint64_t every_byte = 0x0101010101010101;
    const int end = static_cast<int>(decimal_size(digits, scale)) - scale % 2;
    std::uint64_t bad = static_cast<unsigned>((field[0] ^ scale) | (field[1] ^ digits));
    std::uint64_t word = 0;
    if (end >= 10) {
        std::memcpy(&word, field + end - 8, 8);
    } else {
        for (int at = 2; at < end; ++at) word = word >> 8 | std::uint64_t{field[at]} << 56;
    }
    word &= 0x7f * every_byte;
    bad |= (word + (128 - 100) * every_byte) & 0x80 * every_byte;
    // Each step joins neighbouring lanes, of which the lower is the more significant.
    word = (word & 0x00ff00ff00ff00ff) * 100 + (word >> 8 & 0x00ff00ff00ff00ff);
    word = (word & 0x0000ffff0000ffff) * 10000 + (word >> 16 & 0x0000ffff0000ffff);
    word = (word & 0xffffffff) * 100000000 + (word >> 32);
    if (end > 10) {
        const std::uint64_t ninth = field[end - 9] & 0x7fu;
        for (int at = 2; at < end - 9; ++at) bad |= field[at] & 0x7fu;
        bad |= ninth > (scale % 2 ? 9u : 99u);
        word += ninth * 10000000000000000;
    }
    if (scale % 2) {
        const unsigned last = field[end] & 0x7fu;
        const unsigned digit = last * 103 >> 10;
        bad |= (last - digit * 10) | (last + (128 - 100)) >> 7;
        word = word * 10 + digit;
    }
    if ((digits - scale) % 2) bad |= (field[2] & 0x7f) > 9;
    mantissa = static_cast<std::int64_t>(field[2] < 0x80 ? word : 0 - word);
    return !bad;
}

} // namespace detail

/** An exact number of `Digits` digits, `Scale` of them after the point. It compares with any `exact_number`. */
template <int Digits, int Scale>
class decimal {
    static_assert(0 < Digits && Digits <= 63 && 0 <= Scale && Scale <= Digits);

public:
    static constexpr int digits = Digits;
    static constexpr int scale = Scale;

    /** Zero. */
    constexpr decimal() noexcept = default;

    /** It throws if the value does not fit. */
    explicit decimal(const exact_number& value) {
        unsigned char field[size];
        detail::require(value.encode(field, Digits, Scale));
        *this = from_field(field);
    }

    /** The mantissa divided by 10^Scale. It throws if that does not fit. */
    static decimal from_mantissa(integer mantissa) { return decimal(exact_number(mantissa, Scale)); }

    /** The value of a field of this type, whatever its bytes are. */
    [[gnu::always_inline]] static decimal from_field(const unsigned char* field) noexcept {
        decimal value;
        if (detail::read_short_mantissa(field, Digits, Scale, value.mantissa_)) return value;
        return from_unusual_field(field);
    }

    /** Whether its bytes were a number. If not, converting or comparing it throws. */
    bool is_valid() const noexcept { return mantissa_ != no_mantissa || exact().fault() == errc::ok; }

    /** The value times 10^Scale. It throws if that needs over 64 bits. */
    std::int64_t mantissa() const { return mantissa_ != no_mantissa ? mantissa_ : long_mantissa(*this); }

    /** Nothing where `mantissa` would throw. */
    std::optional<std::int64_t> try_mantissa() const noexcept {
        if (mantissa_ != no_mantissa) return mantissa_;
        return exact().mantissa(Scale);
    }

    /** The nearest double. */
    double to_double() const {
        constexpr std::int64_t exact_limit = std::int64_t{1} << 53;
        const std::optional<std::int64_t> value = try_mantissa();
        if (Scale <= 22 && value && -exact_limit <= *value && *value <= exact_limit) {
            double divisor = 1;
            for (int place = 0; place < Scale; ++place) divisor *= 10;
            return static_cast<double>(*value) / divisor;
        }
        const exact_number number(*this);
        detail::require(number.fault());
        // With an exponent in place of the point, the locale does not matter.
        std::string text = number.text(Scale);
        if (Scale) text.erase(text.find('.'), 1);
        return std::strtod((text + "e-" + std::to_string(Scale)).c_str(), nullptr);
    }

    friend bool operator==(const decimal& a, const decimal& b) { return a.compare(b) == 0; }
    friend bool operator!=(const decimal& a, const decimal& b) { return a.compare(b) != 0; }
    friend bool operator<(const decimal& a, const decimal& b) { return a.compare(b) < 0; }
    friend bool operator<=(const decimal& a, const decimal& b) { return a.compare(b) <= 0; }
    friend bool operator>(const decimal& a, const decimal& b) { return a.compare(b) > 0; }
    friend bool operator>=(const decimal& a, const decimal& b) { return a.compare(b) >= 0; }

private:
    friend class exact_number;

    static constexpr std::size_t size = detail::decimal_size(Digits, Scale);
    static constexpr std::int64_t no_mantissa = INT64_MIN;
    static constexpr bool is_long = Digits > 18;

    [[gnu::noinline]] static decimal from_unusual_field(const unsigned char* field) noexcept {
        constexpr unsigned char blank[size] = {};
        decimal value;
        if (std::memcmp(field, blank, size) == 0) return value;
        value.mantissa_ = exact_number(field, Digits, Scale).mantissa(Scale).value_or(no_mantissa);
        if constexpr (is_long) std::memcpy(value.long_field_, field, size);
        return value;
    }

    [[gnu::noinline]] static std::int64_t long_mantissa(decimal value) {
        const exact_number number = value.exact();
        detail::require(number.fault());
        const std::optional<std::int64_t> found = number.mantissa(Scale);
        if (!found) detail::throw_error(errc::out_of_range, "the decimal's mantissa needs over 64 bits");
        return *found;
    }

    exact_number exact() const noexcept {
        if (mantissa_ != no_mantissa) return {mantissa_, Scale};
        if constexpr (is_long) return {long_field_, Digits, Scale};
        return exact_number(errc::bad_decimal);
    }

    int compare(const decimal& other) const {
        if (mantissa_ == no_mantissa || other.mantissa_ == no_mantissa) return exact().compare(other.exact());
        return (mantissa_ > other.mantissa_) - (mantissa_ < other.mantissa_);
    }

    // With no mantissa, a long decimal has the bytes of its field, and a short one is not valid.
    std::int64_t mantissa_ = 0;
    unsigned char long_field_[is_long ? size : 1] = {};
};

/** With all `Scale` digits after the point. */
template <int Digits, int Scale>
std::string to_string(const decimal<Digits, Scale>& value) {
    return exact_number(value).text(Scale);
}
