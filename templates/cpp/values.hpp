
/** An item of what `names_of` gives for a list of named values. */
template <class Enum>
struct named_value {
    Enum value;
    const char* name;
    /** For a flag that is one of several choices: the bits that those choices share. */
    std::uint64_t mask = 0;
};

template <class Enum>
constexpr std::underlying_type_t<Enum> to_underlying(Enum value) noexcept {
    return static_cast<std::underlying_type_t<Enum>>(value);
}

/** The value's name, or else its number. */
template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0, class = decltype(names_of(Enum{}))>
std::string to_string(Enum value) {
    for (const auto& known : names_of(value)) {
        if (known.value == value) return known.name;
    }
    return std::to_string(schemetool::to_underlying(value));
}

/** A set of the flags that `Enum` names. It keeps bits that have no name. */
template <class Enum>
class flags {
public:
    using bits_type = std::underlying_type_t<Enum>;

    constexpr flags() noexcept = default;
    constexpr flags(Enum flag) noexcept : bits_(static_cast<bits_type>(flag)) {}
    static constexpr flags from_bits(bits_type bits) noexcept { return static_cast<Enum>(bits); }

    constexpr bits_type bits() const noexcept { return bits_; }
    constexpr explicit operator bool() const noexcept { return bits_ != 0; }

    /** Whether all of these flags are set. A choice must match in every bit of its mask. */
    constexpr bool contains(flags wanted) const noexcept {
        std::uint64_t mask = wanted.bits_;
        if constexpr (has_choices()) {
            for (const auto& known : names_of(Enum{})) {
                const bits_type choice = static_cast<bits_type>(known.value);
                if ((wanted.bits_ & known.mask) == choice && (choice || !wanted)) mask |= known.mask;
            }
        }
        return (bits_ & mask) == wanted.bits_;
    }

    /** Whether any of these bits is set. */
    constexpr bool intersects(flags other) const noexcept { return (bits_ & other.bits_) != 0; }

    constexpr flags operator~() const noexcept { return static_cast<Enum>(static_cast<bits_type>(~bits_)); }
    constexpr flags& operator|=(flags other) noexcept { return *this = *this | other; }
    constexpr flags& operator&=(flags other) noexcept { return *this = *this & other; }
    constexpr flags& operator^=(flags other) noexcept { return *this = *this ^ other; }
    friend constexpr flags operator|(flags a, flags b) noexcept { return static_cast<Enum>(a.bits_ | b.bits_); }
    friend constexpr flags operator&(flags a, flags b) noexcept { return static_cast<Enum>(a.bits_ & b.bits_); }
    friend constexpr flags operator^(flags a, flags b) noexcept { return static_cast<Enum>(a.bits_ ^ b.bits_); }
    friend constexpr bool operator==(flags a, flags b) noexcept { return a.bits_ == b.bits_; }
    friend constexpr bool operator!=(flags a, flags b) noexcept { return a.bits_ != b.bits_; }
    /** By the bits as a number, so that flags can be the key of a map. */
    friend constexpr bool operator<(flags a, flags b) noexcept { return a.bits_ < b.bits_; }

private:
    static constexpr bool has_choices() noexcept {
        for (const auto& known : names_of(Enum{})) {
            if (known.mask) return true;
        }
        return false;
    }

    bits_type bits_ = 0;
};

/** The names of the flags that are set, and any other bits as a number: `Day|0x40`. */
template <class Enum>
std::string to_string(flags<Enum> value) {
    const std::uint64_t bits = value.bits();
    std::uint64_t unnamed = bits;
    std::string out;
    for (const auto& known : names_of(Enum{})) {
        const std::uint64_t flag = schemetool::to_underlying(known.value);
        const std::uint64_t mask = known.mask | flag;
        if ((bits & mask) != flag || (bits && !mask)) continue;
        out.append(out.empty() ? "" : "|").append(known.name);
        unnamed &= ~mask;
    }
    if (unnamed || out.empty()) {
        char number[24];
        std::snprintf(number, sizeof number, "%#llx", static_cast<unsigned long long>(unnamed));
        out.append(out.empty() ? "" : "|").append(number);
    }
    return out;
}

namespace detail {

template <class Enum>
std::string enum_text(std::uint64_t bits) {
    return schemetool::to_string(static_cast<Enum>(bits));
}

template <class Enum>
std::string flags_text(std::uint64_t bits) {
    return schemetool::to_string(flags<Enum>(static_cast<Enum>(bits)));
}

} // namespace detail
