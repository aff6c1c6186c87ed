
/** An argument that is UTF-8, or a decimal, since the exchange's commands have their prices as text. */
class text_argument {
public:
    /** A template, so that the number 0 is not taken for a null pointer. */
    template <class T,
              std::enable_if_t<std::is_convertible_v<const T&, std::string_view> && !std::is_null_pointer_v<T>, int> = 0>
    text_argument(const T& text) {
        if constexpr (std::is_pointer_v<T>) {
            if (!text) {
                fault_ = errc::bad_text;
                return;
            }
        }
        borrowed_ = text;
    }

    template <int Digits, int Scale>
    text_argument(const decimal<Digits, Scale>& value)
        : digits_(to_string(value)), fault_(value.is_valid() ? errc::ok : errc::bad_decimal) {}

    /** Why it is no text, or `errc::ok`. */
    errc fault() const noexcept { return fault_; }
    std::string_view view() const noexcept { return digits_.empty() ? borrowed_ : digits_; }

private:
    std::string_view borrowed_;
    std::string digits_;
    errc fault_ = errc::ok;
};

namespace detail {

/** The bytes 0x80 to 0xbf of Windows-1251. The alphabet follows them. */
inline constexpr char16_t irregular_1251[64] = {
    0x0402, 0x0403, 0x201a, 0x0453, 0x201e, 0x2026, 0x2020, 0x2021, 0x20ac, 0x2030, 0x0409, 0x2039, 0x040a,
    0x040c, 0x040b, 0x040f, 0x0452, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014, 0x0098, 0x2122,
    0x0459, 0x203a, 0x045a, 0x045c, 0x045b, 0x045f, 0x00a0, 0x040e, 0x045e, 0x0408, 0x00a4, 0x0490, 0x00a6,
    0x00a7, 0x0401, 0x00a9, 0x0404, 0x00ab, 0x00ac, 0x00ad, 0x00ae, 0x0407, 0x00b0, 0x00b1, 0x0406, 0x0456,
    0x0491, 0x00b5, 0x00b6, 0x00b7, 0x0451, 0x2116, 0x0454, 0x00bb, 0x0458, 0x0405, 0x0455, 0x0457,
};

constexpr char32_t from_1251(unsigned byte) noexcept {
    return byte < 0x80 ? byte : byte < 0xc0 ? irregular_1251[byte - 0x80] : byte - 0xc0 + 0x410;
}

/** 0 if there is no such byte. */
constexpr unsigned to_1251(char32_t code) noexcept {
    if (code < 0x80) return code;
    if (code >= 0x410 && code < 0x450) return code - 0x410 + 0xc0;
    for (unsigned at = 0; at < 64; ++at) {
        if (irregular_1251[at] == code) return 0x80 + at;
    }
    return 0;
}

constexpr bool is_surrogate(char32_t code) noexcept { return code >= 0xd800 && code < 0xe000; }

inline void append_utf8(std::string& out, char32_t code) {
    constexpr unsigned leads[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    out += static_cast<char>(leads[following] | code >> 6 * following);
    while (following--) out += static_cast<char>(0x80 | (code >> 6 * following & 0x3f));
}

/** Removes the first character of text that is not empty. 0 if it is not UTF-8. */
inline char32_t take_utf8(std::string_view& text) noexcept {
    constexpr char32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned lead = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    if (lead < 0x80) return lead;
    const std::size_t following = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead > 0xf4 || text.size() < following) return 0;
    char32_t code = lead & 0x3fu >> following;
    for (const char byte : text.substr(0, following)) {
        if ((byte & 0xc0) != 0x80) return 0;
        code = code << 6 | (static_cast<unsigned char>(byte) & 0x3fu);
    }
    text.remove_prefix(following);
    return code < least[following] || code > 0x10ffff || is_surrogate(code) ? 0 : code;
}

/** A field's bytes before the first NUL. */
inline std::string_view raw_text(const unsigned char* field, std::size_t size) noexcept {
    const std::string_view whole(reinterpret_cast<const char*>(field), size);
    return whole.substr(0, whole.find('\0'));
}

inline std::string read_text(const unsigned char* field, std::size_t size) {
    std::string out;
    for (const char byte : raw_text(field, size)) append_utf8(out, from_1251(static_cast<unsigned char>(byte)));
    return out;
}

/** Half of a surrogate pair becomes U+FFFD. */
inline std::string read_wide_text(const unsigned char* field, std::size_t size) {
    const auto unit = [&](std::size_t at) {
        return static_cast<char32_t>(at < size ? field[at] | field[at + 1] << 8 : 0);
    };
    std::string out;
    for (std::size_t at = 0; unit(at); at += 2) {
        char32_t code = unit(at);
        if (code >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
        }
        append_utf8(out, is_surrogate(code) ? 0xfffd : code);
    }
    return out;
}

/** Checks all of the text before it writes any. The field has `size` bytes, of which text may take `room`. */
inline errc write_text(unsigned char* field, std::size_t size, std::size_t room, std::string_view text) noexcept {
    std::size_t length = 0;
    for (std::string_view rest = text; !rest.empty();) {
        if (!to_1251(take_utf8(rest))) return errc::bad_text;
        if (++length > room) return errc::too_long;
    }
    for (std::size_t at = 0; at < length; ++at) field[at] = static_cast<unsigned char>(to_1251(take_utf8(text)));
    std::memset(field + length, 0, size - length);
    return errc::ok;
}

inline errc write_wide_text(unsigned char* field, std::size_t size, std::string_view text) {
    std::string bytes;
    const auto append = [&](char32_t unit) { bytes += {static_cast<char>(unit & 0xff), static_cast<char>(unit >> 8)}; };
    while (!text.empty()) {
        const char32_t code = take_utf8(text);
        if (!code) return errc::bad_text;
        if (code >= 0x10000) append(0xd800 | (code - 0x10000) >> 10);
        append(code >= 0x10000 ? 0xdc00 | (code & 0x3ff) : code);
        if (bytes.size() > size - 2) return errc::too_long;
    }
    bytes.resize(size);
    std::memcpy(field, bytes.data(), size);
    return errc::ok;
}

/** In quotes, and on one line. */
inline std::string quote(std::string_view text) {
    std::string out = "\"";
    while (!text.empty()) {
        const char32_t code = take_utf8(text);
        if (code < 0x20 || (code >= 0x7f && code < 0xa0)) {
            char escape[16];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned>(code));
            out += escape;
            continue;
        }
        if (code == '"' || code == '\\') out += '\\';
        append_utf8(out, code);
    }
    return out + '"';
}

} // namespace detail
