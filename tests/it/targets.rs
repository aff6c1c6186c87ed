//! Other compilers and 32 bits. Nothing here is run: the compilers check the assertions.

use crate::support::{STRICT_C, Work, project_file, run};

/// Each compiler, with whether it has Windows' headers, and a C library's at all.
const COMPILERS: [(&str, bool, bool); 5] = [
    ("gcc -m32", false, true),
    ("i686-w64-mingw32-gcc", true, true),
    ("x86_64-w64-mingw32-gcc", true, true),
    ("clang --target=i686-pc-windows-msvc -fms-compatibility -ffreestanding", false, false),
    ("clang --target=x86_64-pc-windows-msvc -fms-compatibility -ffreestanding", false, false),
];

#[test]
#[ignore = "needs clang, gcc-multilib and MinGW"]
fn generated_c_has_its_offsets_everywhere() {
    let work = Work::new();
    work.write(
        "macros.ini",
        crate::support::one_table("field=interface,i8\nfield=near,t\nfield=ERROR,f\nfield=small,d4.2"),
    );
    for source in ["@schemes/every_type.ini", "@schemes/commands.ini", "macros.ini", crate::values::NAMED] {
        for (compiler, has_windows, has_library) in COMPILERS {
            work.makesrc(&format!("-o s.h -Dgen-typedef=1 -Dgen-helpers={} {source}", u8::from(has_library))).ok();
            work.write(
                "use.c",
                format!("{}#include \"s.h\"\n", if has_windows { "#include <windows.h>\n" } else { "" }),
            );
            for options in ["-xc -std=c11", "-xc -std=c11 -I@gateway/include", "-xc++ -std=c++14 -I@gateway/include"] {
                work.run(&format!("{compiler} {options} {STRICT_C} -fsyntax-only use.c")).ok();
            }
        }
    }
}

/// The library's structs in C and in Rust. A member is a pointer or `size_t`, unless it has `:4` or `:8`;
/// `=` gives its name in Rust where that differs.
const STRUCTS: [(&str, &str, &str); 10] = [
    ("cg_scheme_desc_t", "SchemeDesc", "scheme_type:4 features:4 num_messages messages hints"),
    ("cg_message_desc_t", "MessageDesc", "next size num_fields fields id:4 name desc hints num_indices indices align"),
    (
        "cg_field_desc_t",
        "FieldDesc",
        "next id:4 name desc type=type_name size offset def_value num_values values hints max_count count_field type_msg",
    ),
    ("cg_field_value_desc_t", "FieldValueDesc", "next name desc value mask"),
    ("cg_index_desc_t", "IndexDesc", "next num_fields fields name desc hints"),
    ("cg_indexfield_desc_t", "IndexFieldDesc", "next field sort_order:4"),
    ("cg_value_pair_t", "ValuePair", "next key value"),
    ("cg_msg_t", "Msg", "type=kind:4 data_size data owner_id:8"),
    (
        "cg_msg_streamdata_t",
        "StreamDataMsg",
        "type=head.kind:4 data_size=head.data_size data=head.data owner_id=head.owner_id:8 msg_index msg_id:4 msg_name rev:8 num_nulls nulls user_id:8",
    ),
    (
        "cg_msg_data_t",
        "DataMsg",
        "type=head.kind:4 data_size=head.data_size data=head.data owner_id=head.owner_id:8 msg_index msg_id:4 msg_name user_id addr ref_msg",
    ),
];

/// Assertions of the natural layout in C and in Rust, for pointers of this size and this largest alignment.
fn assertions(pointer: usize, most_aligned: usize) -> (String, String) {
    let mut c = String::new();
    let mut rust = "#![no_std]\nuse core::mem::offset_of;\nuse schemetool_runtime::cgate::*;\n".to_owned();
    let mut assert = |in_c: String, in_rust: String, value: usize| {
        c += &format!("_Static_assert({in_c} == {value}, \"{in_c}\");\n");
        rust += &format!("const _: () = assert!({in_rust} == {value});\n");
    };
    for (tag, type_name, members) in STRUCTS {
        let mut end = 0usize;
        let mut alignment = 1;
        for member in members.split(' ') {
            let (names, size) =
                member.split_once(':').map_or((member, pointer), |(names, size)| (names, size.parse().unwrap()));
            let (in_c, in_rust) = names.split_once('=').unwrap_or((names, names));
            let offset = end.next_multiple_of(size.min(most_aligned));
            assert(format!("offsetof(struct {tag}, {in_c})"), format!("offset_of!({type_name}, {in_rust})"), offset);
            (end, alignment) = (offset + size, alignment.max(size.min(most_aligned)));
        }
        assert(format!("sizeof(struct {tag})"), format!("size_of::<{type_name}>()"), end.next_multiple_of(alignment));
    }
    let packed = "sizeof(struct cg_time_t) == 10 && offsetof(struct cg_time_t, msec) == 8 && sizeof(struct cg_data_lifenum_t) == 8 \
        && offsetof(struct cg_data_cleardeleted_t, table_rev) == 4 && offsetof(struct cg_data_cleardeleted_t, flags) == 12 \
        && offsetof(struct cg_zblock_t, data_ptr) == 4";
    (format!("#include <cgate.h>\n{c}_Static_assert({packed}, \"the same everywhere\");\n"), rust)
}

#[test]
#[ignore = "needs clang, gcc-multilib, MinGW and Rust for i686"]
fn the_library_s_structs_agree_in_c_and_rust_on_each_target() {
    for (target, pointer, most_aligned, compilers) in [
        ("i686-unknown-linux-gnu", 4, 4, &[0][..]),
        ("i686-pc-windows-gnu", 4, 8, &[1, 3]),
        ("x86_64-pc-windows-gnu", 8, 8, &[2, 4]),
    ] {
        let work = Work::new();
        let (c, rust) = assertions(pointer, most_aligned);
        for (compiler, has_windows, _) in compilers.iter().map(|&at| COMPILERS[at]) {
            let windows = if has_windows { "-include windows.h" } else { "" };
            work.write("use.c", &c)
                .run(&format!("{compiler} {windows} {STRICT_C} -I@gateway/include -fsyntax-only use.c"))
                .ok();
        }
        work.write("src/lib.rs", rust + "pub mod every;\n")
            .makesrc("-O rust -o src/every.rs @schemes/every_type.ini")
            .ok();
        work.make_crate(
            "descriptors",
            2024,
            "[dependencies]\nschemetool-runtime = { path = '@runtime', features = ['descriptors'] }",
        );
        let target_folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("cross");
        run(work
            .command("bash")
            .arg(project_file(".ci/cross-cargo"))
            .args([target, "check"])
            .env("CARGO_TARGET_DIR", target_folder))
        .ok();
    }
}
