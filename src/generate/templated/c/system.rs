//! Names that the system's headers may have taken. They were released as they are, so they stay.

use crate::generate::naming::Words;

/// Macros of glibc and Windows that are not in capitals, and do not merely rename.
static MACROS: Words = Words::new(
    "cdecl complex exception_info far h_addr h_errno hyper interface math_errhandling near noreturn pascal s_addr s_host
    s_imp s_impno s_lh s_net sa_handler sa_sigaction small st_atime st_ctime st_mtime",
);

const MACRO_FAMILIES: [&str; 6] = ["ifa_", "ifc_", "ifr_", "s6_", "si_", "sigev_"];

/// Types and macros of `windows.h` that are ordinary words.
static WINDOWS: Words = Words::new(
    "ABC ABSOLUTE ACCEL ACL ALTERNATE ATOM BITMAP BLOB BOOL BOOLEAN BYTE CALLBACK CHAR CLSID CONST CONTEXT COORD CURRENCY CY
    DATE DCB DECIMAL DELETE DIFFERENCE DOUBLE DWORD ERROR FALSE FAR FILETIME FIXED FLOAT GROUP GUID HANDLE IGNORE IID IN
    INFINITE INPUT INT LINGER LONG LUID MSG NEAR OBJECTID OPAQUE OPTIONAL OUT OVERLAPPED PATTERN POINT POINTS QOS RECT
    RELATIVE SHORT SID SIZE SOCKET STRICT SYNCHRONIZE SYSTEMTIME TRANSPARENT TRUE UINT ULONG USN UUID VARIANT VOID WORD
    boolean byte",
);

/// How the 20,000 macros of MinGW's `windows.h` that have an inner `_` start. An entry is one word if its family is large,
/// goes on in capitals, and is unlikely to name a list. Any other has two.
static WINDOWS_MACROS: Words = Words::new(include_str!("windows_macros.txt"));

/// Whether a name such as `List_Value` starts as a macro of `windows.h` does.
pub(super) fn is_like_windows_macro(name: &str) -> bool {
    let Some((first, rest)) = name.split_once('_') else { return false };
    let two_words = &name[..first.len() + 1 + rest.find('_').unwrap_or(rest.len())];
    WINDOWS_MACROS.contains(two_words) || (is_in_capitals(rest) && WINDOWS_MACROS.contains(first))
}

fn is_in_capitals(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

pub(in crate::generate) fn is_windows_name(name: &str) -> bool {
    WINDOWS.contains(name)
}

/// Whether a member of this name may meet a macro. Nearly all macros are in capitals.
pub(in crate::generate) fn may_be_macro(name: &str) -> bool {
    is_in_capitals(name) || MACROS.contains(name) || MACRO_FAMILIES.iter().any(|family| name.starts_with(family))
}
