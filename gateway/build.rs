//! Compiles the C half of the variadic log functions.

fn main() {
    println!("cargo::rerun-if-changed=src/ffi/log.c");
    #[cfg(feature = "c-library")]
    cc::Build::new().file("src/ffi/log.c").compile("log");
}
