
/** The fields as they are sent. Each is only bytes, so a record may lie at any address. */
namespace wire {

template <std::size_t Size>
struct storage {
    constexpr storage() noexcept = default;

    /** Starts with the bytes of a literal. */
    template <std::size_t Length>
    constexpr storage(const char (&start)[Length]) noexcept {
        static_assert(Length - 1 <= Size);
        for (std::size_t at = 0; at + 1 < Length; ++at) data[at] = static_cast<unsigned char>(start[at]);
    }

    unsigned char data[Size] = {};
};

template <std::size_t Size>
using padding = storage<Size>;

template <class T>
T load(const unsigned char* field) noexcept {
    T value;
    std::memcpy(static_cast<void*>(&value), field, sizeof value);
    return value;
}

template <class T>
struct integer : storage<sizeof(T)> {
    constexpr integer() noexcept = default;
    constexpr integer(T start) noexcept {
        for (std::size_t at = 0; at < sizeof(T); ++at) {
            this->data[at] = static_cast<unsigned char>(static_cast<std::uint64_t>(start) >> 8 * at);
        }
    }

    T get() const noexcept { return load<T>(this->data); }

    bool set(schemetool::integer value, const detail::target& target) {
        if (!value.fits<T>()) return target.refuse(errc::out_of_range);
        const T narrowed = static_cast<T>(value.bits());
        std::memcpy(this->data, &narrowed, sizeof narrowed);
        return true;
    }
};

struct real : storage<8> {
    using storage::storage;

    double get() const noexcept { return load<double>(data); }

    bool set(double value, const detail::target&) noexcept {
        std::memcpy(data, &value, sizeof value);
        return true;
    }
};

template <int Digits, int Scale>
struct decimal : storage<detail::decimal_size(Digits, Scale)> {
    using storage<detail::decimal_size(Digits, Scale)>::storage;

    constexpr decimal() noexcept {
        this->data[0] = Scale;
        this->data[1] = Digits;
    }

    [[gnu::always_inline]] schemetool::decimal<Digits, Scale> get() const noexcept {
        return schemetool::decimal<Digits, Scale>::from_field(this->data);
    }

    bool set(const exact_number& value, const detail::target& target) {
        const errc fault = value.encode(this->data, Digits, Scale);
        return fault == errc::ok || target.refuse(fault);
    }
};

struct time : storage<10> {
    using storage::storage;

    timestamp get() const noexcept {
        return {load<std::uint16_t>(data), data[2], data[3], data[4], data[5], data[6], load<std::uint16_t>(data + 8)};
    }

    bool set(const timestamp& value, const detail::target& target) {
        if (!value.is_valid()) return target.refuse(errc::bad_time);
        const int parts[] = {value.year,   value.year >> 8, value.month, value.day,         value.hour,
                             value.minute, value.second,    0,           value.millisecond, value.millisecond >> 8};
        for (std::size_t at = 0; at < sizeof data; ++at) data[at] = static_cast<unsigned char>(parts[at]);
        return true;
    }
};

template <std::size_t Length, std::size_t Size = Length + 1>
struct text : storage<Size> {
    using storage<Size>::storage;

    std::string get() const { return detail::read_text(this->data, Size); }
    std::string_view raw() const noexcept { return detail::raw_text(this->data, Size); }

    bool set(const text_argument& value, const detail::target& target) {
        if (value.fault() != errc::ok) return target.refuse(value.fault());
        const errc fault = detail::write_text(this->data, Size, Length, value.view());
        return fault == errc::ok || target.refuse(fault);
    }
};

using character = text<1, 1>;

template <std::size_t Length>
struct wide_text : storage<2 * Length + 2> {
    using storage<2 * Length + 2>::storage;

    std::string get() const { return detail::read_wide_text(this->data, sizeof this->data); }

    bool set(const text_argument& value, const detail::target& target) {
        if (value.fault() != errc::ok) return target.refuse(value.fault());
        const errc fault = detail::write_wide_text(this->data, sizeof this->data, value.view());
        return fault == errc::ok || target.refuse(fault);
    }
};

template <std::size_t Size>
struct bytes : storage<Size> {
    using storage<Size>::storage;

    std::array<std::uint8_t, Size> get() const noexcept { return load<std::array<std::uint8_t, Size>>(this->data); }

    bool set(const std::array<std::uint8_t, Size>& value, const detail::target&) noexcept {
        std::memcpy(this->data, value.data(), Size);
        return true;
    }
};

template <std::size_t Length>
struct blob : storage<4 + (Length + 3) / 4 * 4> {
    using storage<4 + (Length + 3) / 4 * 4>::storage;

    std::vector<std::uint8_t> get() const {
        const std::uint32_t length = load<std::uint32_t>(this->data);
        if (length > Length) detail::throw_error(errc::too_long, "the length of a field of bytes is past its end");
        return std::vector<std::uint8_t>(this->data + 4, this->data + 4 + length);
    }

    bool set(const std::vector<std::uint8_t>& value, const detail::target& target) {
        if (value.size() > Length) return target.refuse(errc::too_long);
        const auto length = static_cast<std::uint32_t>(value.size());
        std::memset(this->data, 0, sizeof this->data);
        std::memcpy(this->data, &length, 4);
        if (length) std::memcpy(this->data + 4, value.data(), length);
        return true;
    }
};

} // namespace wire
