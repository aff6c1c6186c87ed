
/** Joins lambdas into one visitor. */
template <class... Handlers>
struct overloaded : Handlers... {
    using Handlers::operator()...;
};

template <class... Handlers>
overloaded(Handlers...) -> overloaded<Handlers...>;

/** The tables of a scheme, in the order of their indices. */
template <class... Records>
struct table_list {};

/** An item of a record's `table_fields`. */
struct field_info {
    const char* name;
    const char* type;
    std::size_t offset;
    std::size_t size;
    std::string (*name_value)(std::uint64_t) = nullptr;
    bool is_flags = false;
};

namespace detail {

struct table_info {
    const char* name;
    std::optional<std::uint32_t> id;
    std::size_t size;
    const field_info* fields;
    std::size_t field_count;
};

template <class Record, class = void>
inline constexpr std::optional<std::uint32_t> id_of;

template <class Record>
inline constexpr std::optional<std::uint32_t> id_of<Record, std::void_t<decltype(Record::table_msgid)>> =
    Record::table_msgid;

template <class Record>
inline constexpr table_info info_of = {Record::table_name, id_of<Record>, sizeof(Record), Record::table_fields,
                                       std::extent_v<decltype(Record::table_fields)>};

/** Where a record's last field ends. The library may leave out the padding after that. */
template <class Record>
inline constexpr std::size_t unpadded_size = Record::table_fields[info_of<Record>.field_count - 1].offset +
                                             Record::table_fields[info_of<Record>.field_count - 1].size;

template <class Record>
constexpr bool is_size_of(std::size_t size) noexcept {
    return unpadded_size<Record> <= size && size <= sizeof(Record);
}

inline bool refuse_size(error* why, const char* what, const char* table, std::size_t expected, std::size_t actual) {
    return refuse(why, errc::wrong_size,
                  std::string(what) + " of " + table + " has " + std::to_string(actual) + " bytes, not " +
                      std::to_string(expected));
}

inline bool refuse_index(error* why, std::size_t index) {
    return refuse(why, errc::unknown_table, "no table has the index " + std::to_string(index));
}

inline bool refuse_id(error* why, std::uint32_t id) {
    return refuse(why, errc::unknown_table, "no reply has the message id " + std::to_string(id));
}

inline bool refuse_shared_id(error* why, std::uint32_t id) {
    return refuse(why, errc::ambiguous_id, "several replies have the message id " + std::to_string(id));
}

template <class Record, class Visitor>
bool deliver(const void* data, std::size_t size, Visitor&& visitor, error* why) {
    if (!data || !is_size_of<Record>(size)) {
        return refuse_size(why, "a record", Record::table_name, sizeof(Record), data ? size : 0);
    }
    [[maybe_unused]] unsigned char padded[unpadded_size<Record> < sizeof(Record) ? sizeof(Record) : 1];
    if constexpr (unpadded_size<Record> < sizeof(Record)) {
        if (size < sizeof(Record)) {
            std::memset(padded, 0, sizeof padded);
            data = std::memcpy(padded, data, unpadded_size<Record>);
        }
    }
    visitor(*static_cast<const Record*>(data));
    return true;
}

inline std::string hexadecimal(const unsigned char* bytes, std::size_t size) {
    constexpr char digits[] = "0123456789abcdef";
    std::string out = "0x";
    for (std::size_t at = 0; at < size; ++at) out += {digits[bytes[at] >> 4], digits[bytes[at] & 15]};
    return out;
}

inline std::string field_text(const field_info& field, const unsigned char* bytes) {
    char* after_length = nullptr;
    const long length = std::strtol(field.type + 1, &after_length, 10);
    switch (field.type[0]) {
    case 'i':
    case 'u': {
        const bool is_negative = field.type[0] == 'i' && bytes[field.size - 1] >= 0x80;
        std::uint64_t bits = 0;
        for (std::size_t at = field.size; at--;) bits = bits << 8 | bytes[at];
        const std::uint64_t extended = is_negative ? bits | ~std::uint64_t{0} << (8 * field.size - 1) : bits;
        if (field.name_value) return field.name_value(field.is_flags ? bits : extended);
        return is_negative ? std::to_string(static_cast<std::int64_t>(extended)) : std::to_string(bits);
    }
    case 'f': {
        char text[32];
        std::snprintf(text, sizeof text, "%.17g", wire::load<double>(bytes));
        return text;
    }
    case 't': return to_string(wire::load<wire::time>(bytes).get());
    case 'a':
    case 'c': return quote(read_text(bytes, field.size));
    case 'w': return quote(read_wide_text(bytes, field.size));
    case 'd':
    case 's': {
        const int scale = std::atoi(after_length + 1);
        return exact_number(bytes, static_cast<int>(length), scale).text(scale);
    }
    case 'z': {
        const std::uint32_t used = wire::load<std::uint32_t>(bytes);
        return used > static_cast<std::uint32_t>(length) ? "<bad length>" : hexadecimal(bytes + 4, used);
    }
    default: return hexadecimal(bytes, field.size);
    }
}

inline std::string record_text(const table_info& table, const void* record) {
    std::string out = table.name;
    for (const field_info* field = table.fields; field != table.fields + table.field_count; ++field) {
        out.append(" ").append(field->name).append("=");
        out += field_text(*field, static_cast<const unsigned char*>(record) + field->offset);
    }
    return out;
}

} // namespace detail

/** The table's name, then `name=value` for each field, on one line. */
template <class Record, class = decltype(Record::table_fields)>
std::string to_string(const Record& record) {
    return detail::record_text(detail::info_of<Record>, &record);
}

/** Prints a record, a decimal, a time, a named value or flags. */
template <class Traits, class T, class = decltype(schemetool::to_string(std::declval<const T&>()))>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const T& value) {
    return out << schemetool::to_string(value);
}

/** Copies bytes into a record, if they have its size. */
template <class Record>
bool read_record(Record& record, const void* data, std::size_t size, error* why = nullptr) {
    return detail::deliver<Record>(data, size, [&](const Record& found) { record = found; }, why);
}

/** Which fields of a record are NULL. It refers to the `nulls` of a message, and must not outlive them. */
template <class Record>
class null_map {
public:
    /** No field is NULL. */
    constexpr null_map() noexcept = default;

    /** It throws unless the map is empty, or has a byte for each field. */
    null_map(const std::uint8_t* nulls, std::size_t count) { assign(nulls, count); }

    bool assign(const std::uint8_t* nulls, std::size_t count, error* why = nullptr) {
        constexpr std::size_t expected = detail::info_of<Record>.field_count;
        if (count && (!nulls || count != expected)) {
            return detail::refuse_size(why, "the NULL map", Record::table_name, expected, nulls ? count : 0);
        }
        nulls_ = count ? nulls : nullptr;
        return true;
    }

    /** If so, the field's bytes mean nothing. */
    bool is_null(typename Record::field_id field) const noexcept {
        return nulls_ && nulls_[static_cast<std::size_t>(field)];
    }

private:
    const std::uint8_t* nulls_ = nullptr;
};
