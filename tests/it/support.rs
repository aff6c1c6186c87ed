use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

use schemetool::{Scheme, SchemeFile, Selection};

/// Under Wine, this gives the paths of the build their drive.
fn whole(path: &str) -> String {
    std::path::absolute(path).unwrap().display().to_string()
}

static ROOT: LazyLock<String> = LazyLock::new(|| whole(env!("CARGO_MANIFEST_DIR")));

/// Where `.ci/windows` has put the C programs and libraries, since there is no compiler under Wine.
pub static PREBUILT: LazyLock<Option<PathBuf>> = LazyLock::new(|| Some(whole(&std::env::var("PREBUILT").ok()?).into()));

/// The target folder of the crates that tests build. Each crate needs a name of its own.
const CRATES_TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/crates");

/// The variable that lists where libraries are looked for.
pub const LIBRARY_PATH: &str = if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" };

pub fn project_file(path: &str) -> PathBuf {
    Path::new(&*ROOT).join(path)
}

pub fn read_project_file(path: &str) -> String {
    fs::read_to_string(project_file(path)).unwrap()
}

/// The first block of that language in a page of the manual.
pub fn code_block<'a>(page: &'a str, language: &str) -> &'a str {
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

pub fn parse(ini: impl AsRef<[u8]>) -> Vec<Scheme> {
    SchemeFile::from_bytes("test.ini", ini.as_ref()).unwrap().select(&Selection::new().all_schemes()).unwrap().schemes
}

/// A scheme `S` whose one table `t` has these lines.
pub fn one_table(lines: &str) -> String {
    format!("[dbscheme:S]\ntable=t\n[table:S:t]\n{lines}\n")
}

/// A scheme whose string has more than 70,000 characters: its names do not compress.
pub fn long_string_scheme() -> String {
    let hashes = std::iter::successors(Some(1u64), |hash| Some(hash.wrapping_mul(6_364_136_223_846_793_005) + 1));
    let names: Vec<_> = hashes.take(7000).map(|hash| format!("{hash:x}")).collect();
    let ini =
        one_table(&names.chunks(7).map(|parts| format!("field=f{},i1\n", &parts.concat()[..90])).collect::<String>());
    assert!(parse(&ini)[0].to_scheme_string().len() > 70_000);
    ini
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Succeeds with nothing on standard error.
    #[track_caller]
    pub fn quiet(self) -> String {
        assert!(self.stderr.is_empty(), "{}", self.stderr);
        self.ok()
    }

    #[track_caller]
    pub fn fails(self, status: i32, words: &str) -> String {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        assert!(self.stderr.contains(words), "expected {words:?} in:\n{}", self.stderr);
        self.stderr
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> Ran {
    command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")).into()
}

/// Starts it with its standard error piped. On Windows it gets a console, since Ctrl-C goes to all of one.
pub fn interruptible(command: &mut Command) -> Child {
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }
    command.stderr(Stdio::piped()).spawn().unwrap()
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if condition() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it did not happen in a minute");
}

/// A scratch folder in which commands run.
pub struct Work(tempfile::TempDir);

impl Work {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `line` is split at spaces. In it, `@` stands for the project's root.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace().map(|word| word.replace('@', &format!("{}/", *ROOT)));
        let mut command = Command::new(match words.next().unwrap().as_str() {
            "schemetool" => whole(env!("CARGO_BIN_EXE_schemetool")).into(),
            local if local.starts_with("./") => self.path(local),
            program => PathBuf::from(program),
        });
        command.args(words).current_dir(self.0.path());
        for inherited in ["CLICOLOR_FORCE", "NO_COLOR", "CGATE_HOME", "CGATE_KEY", "CGATE_LIB", "LD_LIBRARY_PATH"] {
            command.env_remove(inherited);
        }
        command.env("SCHEMETOOL_STRICT", "1");
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        run(&mut self.command(line))
    }

    #[track_caller]
    pub fn makesrc(&self, arguments: &str) -> Ran {
        self.run(&format!("schemetool makesrc {arguments}"))
    }

    /// Compiles a C or C++ file of the project, with its own `cgate.h`.
    #[track_caller]
    pub fn compile(&self, source: &str, output: &str, options: &str) {
        self.write(output, "");
        let Some(folder) = &*PREBUILT else {
            let compiler = if source.ends_with(".cpp") { "g++" } else { "cc" };
            self.run(&format!("{compiler} -I. -I@gateway/include -o {output} @{source} {options}")).quiet();
            return;
        };
        let variant = options.split(' ').find(|option| option.starts_with("-D")).unwrap_or_default();
        fs::copy(
            folder.join(format!("{}{variant}", Path::new(source).file_stem().unwrap().display())),
            self.path(output),
        )
        .unwrap();
    }

    /// Sends Ctrl-C to what [`interruptible`] has started.
    pub fn interrupt(&self, child: &Child) {
        if cfg!(windows) {
            self.compile("tests/fixtures/windows/interrupt.c", "interrupt.exe", "");
            self.run(&format!("./interrupt.exe {}", child.id())).ok();
        } else {
            run(self.command("sh -c").arg(format!("kill -INT {}", child.id()))).ok();
        }
    }

    /// Makes the folder a crate with the project's locked versions. `manifest` follows `[package]`.
    pub fn make_crate(&self, name: &str, edition: u32, manifest: &str) {
        let manifest = manifest.replace('@', &format!("{}/", *ROOT));
        self.write(
            "Cargo.toml",
            format!("[package]\nname = '{name}'\nedition = '{edition}'\n{manifest}\n[workspace]\n"),
        );
        self.write("Cargo.lock", read_project_file("Cargo.lock"));
    }

    /// All the tests' crates share one target folder, so that dependencies are built once.
    #[track_caller]
    pub fn cargo(&self, arguments: &str) -> Ran {
        run(self.command(&format!("cargo {arguments}")).env("CARGO_TARGET_DIR", CRATES_TARGET))
    }
}

/// The program of a crate that [`Work::cargo`] has built.
pub fn built_program(name: &str) -> String {
    format!("{CRATES_TARGET}/debug/{name}")
}

pub const RUNTIME: &str = "[dependencies]\nschemetool-runtime = { path = '@runtime' }";
pub const STRICT_C: &str = "-Wall -Wextra -Wpedantic -Werror";
