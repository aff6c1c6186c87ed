
/** Milliseconds since 1970 UTC. */
using sys_milliseconds = std::chrono::time_point<std::chrono::system_clock, std::chrono::milliseconds>;

/** Moscow's offset from UTC since 26 October 2014. */
inline constexpr std::chrono::seconds moscow{3 * 3600};

/** What a clock shows. It has no zone; the exchange keeps Moscow time. All zeros stand for no time. */
struct timestamp {
    int year = 0;
    int month = 0;
    int day = 0;
    int hour = 0;
    int minute = 0;
    int second = 0;
    int millisecond = 0;

    /** What a clock that is `utc_offset` ahead of UTC shows. It throws outside the years 1 to 9999. */
    template <class Duration>
    static timestamp from_sys(std::chrono::time_point<std::chrono::system_clock, Duration> instant,
                              std::chrono::seconds utc_offset) {
        const std::int64_t local = std::chrono::floor<std::chrono::milliseconds>(instant).time_since_epoch().count();
        const std::int64_t offset = utc_offset.count() * 1000;
        if (local < days_to(1, 1) * day_length - offset || local >= days_to(10000, 1) * day_length - offset) {
            detail::require(errc::out_of_range);
        }
        const std::int64_t since_year_one = local + offset - days_to(1, 1) * day_length;
        const std::int64_t days = since_year_one / day_length + days_to(1, 1);
        const int rest = static_cast<int>(since_year_one % day_length);
        timestamp shown{1, 1, 1, rest / 3600000, rest / 60000 % 60, rest / 1000 % 60, rest % 1000};
        shown.year += static_cast<int>(since_year_one / day_length / 366);
        while (days_to(shown.year + 1, 1) <= days) ++shown.year;
        while (days_to(shown.year, shown.month + 1) <= days) ++shown.month;
        shown.day += static_cast<int>(days - days_to(shown.year, shown.month));
        return shown;
    }

    constexpr bool is_none() const noexcept { return !(year | month | day | hour | minute | second | millisecond); }

    /** Whether it is a time of the years 1 to 9999, or none. */
    constexpr bool is_valid() const noexcept {
        if (is_none()) return true;
        if (year < 1 || year > 9999 || month < 1 || month > 12) return false;
        if (day < 1 || day > days_to(year, month + 1) - days_to(year, month)) return false;
        return (hour | minute | second | millisecond) >= 0 && hour < 24 && minute < 60 && second < 60 &&
               millisecond < 1000;
    }

    /** The instant, for a clock that is `utc_offset` ahead of UTC. Nothing for no time. It throws unless it is valid.
     */
    std::optional<sys_milliseconds> to_sys(std::chrono::seconds utc_offset) const {
        if (is_none()) return std::nullopt;
        if (!is_valid()) detail::require(errc::bad_time);
        const int in_day = ((hour * 60 + minute) * 60 + second) * 1000 + millisecond;
        const std::chrono::milliseconds local((days_to(year, month) + day - 1) * day_length + in_day);
        return sys_milliseconds(local - utc_offset);
    }

    friend bool operator==(const timestamp& a, const timestamp& b) noexcept { return a.parts() == b.parts(); }
    friend bool operator!=(const timestamp& a, const timestamp& b) noexcept { return !(a == b); }
    friend bool operator<(const timestamp& a, const timestamp& b) noexcept { return a.parts() < b.parts(); }
    friend bool operator<=(const timestamp& a, const timestamp& b) noexcept { return !(b < a); }
    friend bool operator>(const timestamp& a, const timestamp& b) noexcept { return b < a; }
    friend bool operator>=(const timestamp& a, const timestamp& b) noexcept { return !(a < b); }

private:
    static constexpr std::int64_t day_length = 86400000;

    /** From 1970 to the first day of a month. Month 13 is the next January. */
    static constexpr std::int64_t days_to(int of_year, int of_month) noexcept {
        constexpr int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
        const bool is_leap = of_year % 4 == 0 && (of_year % 100 != 0 || of_year % 400 == 0);
        const int years = of_year - 1;
        const int before_year = years * 365 + years / 4 - years / 100 + years / 400 - 719162;
        return before_year + before_month[of_month - 1] + (is_leap && of_month > 2);
    }

    std::array<int, 7> parts() const noexcept { return {year, month, day, hour, minute, second, millisecond}; }
};

inline std::string to_string(const timestamp& value) {
    if (value.is_none()) return "none";
    if (!value.is_valid()) return "<bad time>";
    char text[96];
    std::snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02d.%03d", value.year, value.month, value.day,
                  value.hour, value.minute, value.second, value.millisecond);
    return text;
}
