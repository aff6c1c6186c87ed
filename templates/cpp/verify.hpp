
// These are templates over the library's descriptors, so that cgate.h may come later or never.
namespace detail {

inline std::string_view live_name(const char* text) noexcept { return text ? text : "(null)"; }

inline bool refuse_table(error* why, const table_info& table, const std::string& difference) {
    return refuse(why, errc::scheme_differs, std::string("table ") + table.name + difference);
}

inline std::string describe(const char* name, const char* type, std::size_t offset, std::size_t size) {
    std::string out(live_name(name));
    out.append(" as ").append(live_name(type));
    return out + " of " + std::to_string(size) + " bytes at offset " + std::to_string(offset);
}

template <class LiveTable>
bool verify_table(const table_info& ours, const LiveTable& live, error* why) {
    const auto* field = live.fields;
    for (const field_info* own = ours.fields; own != ours.fields + ours.field_count; ++own, field = field->next) {
        if (!field) return refuse_table(why, ours, std::string(", field ") + own->name + ": not in the live scheme");
        if (live_name(field->name) != own->name || live_name(field->type) != own->type ||
            field->offset != own->offset || field->size != own->size) {
            return refuse_table(why, ours,
                                ": compiled with " + describe(own->name, own->type, own->offset, own->size) +
                                    ", but live with " +
                                    describe(field->name, field->type, field->offset, field->size));
        }
    }
    if (field)
        return refuse_table(why, ours, ", field " + std::string(live_name(field->name)) + ": live, but not compiled");
    if ((live.size + 3) / 4 * 4 != ours.size) {
        return refuse_table(
            why, ours,
            ": compiled with " + std::to_string(ours.size) + " bytes, but live with " + std::to_string(live.size));
    }
    if (ours.id && *ours.id != live.id) {
        return refuse_table(
            why, ours,
            ": compiled with message id " + std::to_string(*ours.id) + ", but live with " + std::to_string(live.id));
    }
    return true;
}

/** The live index of the table of this name, if it has the compiled layout. */
template <class LiveScheme>
std::optional<std::size_t> find_table(const table_info& ours, const LiveScheme* live, error* why) {
    std::size_t index = 0;
    for (const auto* table = live ? live->messages : nullptr; table; table = table->next, ++index) {
        if (live_name(table->name) != ours.name) continue;
        if (!detail::verify_table(ours, *table, why)) return std::nullopt;
        return index;
    }
    refuse_table(why, ours, ": not in the live scheme");
    return std::nullopt;
}

template <class... Records, class LiveScheme>
bool verify(table_list<Records...>, const LiveScheme* live, error* why) {
    std::size_t index = 0;
    for (const table_info* ours : {&info_of<Records>...}) {
        const std::optional<std::size_t> found = detail::find_table(*ours, live, why);
        if (!found) return false;
        if (*found != index) {
            return refuse_table(
                why, *ours, ": compiled at index " + std::to_string(index) + ", but live at " + std::to_string(*found));
        }
        ++index;
    }
    return true;
}

} // namespace detail
