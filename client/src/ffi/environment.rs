use std::ffi::{CStr, CString};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, PoisonError};

use schemetool_runtime::cgate::api::{Global, Handle, Listening, Offline, Publishing, Versioning};
use schemetool_runtime::cgate::code;

use super::library::{Embedded, Library, Loaded};
use super::locate;
use crate::error::{Error, ErrorKind};

const OLDEST_VERSION: [i32; 3] = [5, 1, 0];

/// A function that did not return 0.
#[derive(Clone, Debug)]
pub struct CallError {
    pub code: u32,
    pub description: String,
}

pub(super) fn c_string(text: &str) -> Result<CString, CallError> {
    let description = "a URL or setting cannot have a NUL character";
    CString::new(text).map_err(|_| CallError { code: code::INVALID_ARGUMENT, description: description.into() })
}

/// A loaded library has one environment for the process, so its users are counted.
struct OpenEnvironment {
    library: usize,
    settings: String,
    users: usize,
}

static OPEN: Mutex<Vec<OpenEnvironment>> = Mutex::new(Vec::new());

enum Backend {
    Loaded(Global, Loaded),
    Embedded(Arc<dyn Embedded>),
}

/// The library, loaded and open.
pub struct Environment {
    pub(super) listening: Listening,
    backend: Backend,
    /// If the library is not the one that was asked for.
    pub warning: Option<String>,
}

fn identity(global: &Global) -> usize {
    global.cg_env_open as usize
}

#[inline]
fn check(listening: &Listening, function: &str, code: u32) -> Result<(), CallError> {
    if code == code::OK {
        return Ok(());
    }
    // SAFETY: it takes any code, and gives null or a static C string.
    let text = unsafe { (listening.cg_err_getstr)(code).as_ref().map(|text| CStr::from_ptr(text).to_string_lossy()) };
    let text = text.as_deref().unwrap_or("no text");
    Err(CallError { code, description: format!("{function} returned {code:#x} ({text})") })
}

impl Environment {
    pub fn open(library: &Library, may_fall_back: bool, settings: &str) -> Result<Self, Error> {
        if let Some(embedded) = library.embedded.clone() {
            return Ok(Self { listening: embedded.listening(), backend: Backend::Embedded(embedded), warning: None });
        }
        let locate::FoundLibrary { loaded, global, listening, warning } =
            locate::load(library.path.as_deref(), may_fall_back)?;
        let refused = |cause: &str| Error::new(ErrorKind::Settings, format!("environment: {cause}"));
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        match open.iter_mut().find(|shared| shared.library == identity(&global)) {
            Some(shared) if shared.settings == settings => shared.users += 1,
            Some(_) => return Err(refused("another client of this process has it open with another key or settings")),
            None => {
                // SAFETY: the library is loaded, and the settings outlive the call.
                let call =
                    |text: CString| check(&listening, "cg_env_open", unsafe { (global.cg_env_open)(text.as_ptr()) });
                let opened = c_string(settings).and_then(call);
                opened.map_err(|failure| refused(&failure.description).with_help("check the key and the settings"))?;
                open.push(OpenEnvironment { library: identity(&global), settings: settings.into(), users: 1 });
            }
        }
        drop(open);
        let environment = Self { listening, backend: Backend::Loaded(global, loaded), warning };
        match environment.version().filter(|version| *version < OLDEST_VERSION) {
            Some([major, minor, patch]) => {
                Err(Error::new(ErrorKind::Library, format!("library: version {major}.{minor}.{patch} is too old"))
                    .with_help("its scheme descriptors differ from those of 5.1 and later; install a newer library"))
            }
            None => Ok(environment),
        }
    }

    /// `None` if the library will not say: the component's name is unconfirmed.
    fn version(&self) -> Option<[i32; 3]> {
        let Backend::Loaded(_, loaded) = &self.backend else { return None };
        let query = Versioning::find(loaded).ok()?.cg_env_getcomp_ver;
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: the pointers outlive the call.
        let code = unsafe { query(c"cgate".as_ptr(), &mut major, &mut minor, &mut patch) };
        (code == code::OK).then_some([major, minor, patch])
    }

    pub(super) fn publishing(&self) -> Result<Publishing, CallError> {
        let lacks = |function| CallError {
            code: code::UNSUPPORTED,
            description: format!("the library has no function `{function}`"),
        };
        match &self.backend {
            Backend::Loaded(_, loaded) => Publishing::find(loaded).map_err(lacks),
            Backend::Embedded(library) => Ok(library.publishing()),
        }
    }

    /// `None` unless it is an offline gateway in this process.
    pub(super) fn embedded(&self) -> Option<&dyn Embedded> {
        if let Backend::Embedded(library) = &self.backend { Some(&**library) } else { None }
    }

    /// What only the offline gateway has.
    pub(super) fn offline(&self) -> Option<Offline> {
        match &self.backend {
            Backend::Loaded(_, loaded) => Offline::find(loaded).ok(),
            Backend::Embedded(library) => Some(library.offline()),
        }
    }

    #[inline]
    pub(super) fn check(&self, function: &str, code: u32) -> Result<(), CallError> {
        check(&self.listening, function, code)
    }

    pub(super) fn new_connection(&self, url: &CStr) -> Result<Handle, CallError> {
        let mut handle = null_mut();
        let code = match &self.backend {
            // SAFETY: the environment is open, and both pointers outlive the call.
            Backend::Loaded(global, _) => unsafe { (global.cg_conn_new)(url.as_ptr(), &mut handle) },
            Backend::Embedded(library) => library.new_connection(url).map(|new| handle = new).err().unwrap_or(code::OK),
        };
        self.check("cg_conn_new", code).map(|()| handle)
    }
}

impl Drop for Environment {
    fn drop(&mut self) {
        let Backend::Loaded(global, _) = &self.backend else { return };
        OPEN.lock().unwrap_or_else(PoisonError::into_inner).retain_mut(|shared| {
            shared.users -= usize::from(shared.library == identity(global));
            if shared.users == 0 {
                // SAFETY: it is open, and each connection shared one of its users, which are all gone.
                unsafe { (global.cg_env_close)() };
            }
            shared.users > 0
        });
    }
}
