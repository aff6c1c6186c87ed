//! Running and timing whole processes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A folder under `target`. What cargo built there is kept between runs.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench").join(name);
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), content).unwrap();
        self
    }

    /// In `manifest`, `@` is the project's root.
    pub fn make_crate(&self, manifest: &str) -> &Self {
        let manifest = manifest.replace('@', ROOT);
        self.write("Cargo.toml", format!("[package]\nname = 'user'\nedition = '2021'\n{manifest}\n[workspace]\n"))
    }

    /// Empties the folder `out`, so that no tool finds its output up to date.
    pub fn clear_output(&self) {
        _ = fs::remove_dir_all(self.0.join("out"));
        fs::create_dir(self.0.join("out")).unwrap();
    }

    pub fn output_size(&self) -> u64 {
        fn size(path: &Path) -> u64 {
            fs::read_dir(path).map_or_else(
                |_| path.metadata().unwrap().len(),
                |entries| entries.map(|entry| size(&entry.unwrap().path())).sum(),
            )
        }
        size(&self.0.join("out"))
    }

    /// `line` is split at spaces. In it, `@` is the project's root and `schemetool` the binary under test.
    pub fn command(&self, line: &str) -> Command {
        let word = |word: &str| {
            if word == "schemetool" { env!("CARGO_BIN_EXE_schemetool").into() } else { word.replace('@', ROOT) }
        };
        let mut words = line.split_whitespace().map(word);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(&self.0).env_remove("CARGO_TARGET_DIR").env_remove("LD_LIBRARY_PATH");
        command
    }

    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap_or_else(|error| panic!("{line}: {error}"));
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// Seconds, for a command that must end with `status`.
    pub fn time(&self, line: &str, status: i32) -> f64 {
        let mut command = self.command(line);
        let started = Instant::now();
        let ended = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(ended.code(), Some(status), "{line}");
        started.elapsed().as_secs_f64()
    }

    /// Seconds of processor time, on all cores and with the kernel's. A busy machine changes them little.
    pub fn processor_time(&self, line: &str) -> f64 {
        self.write("timed.sh", "TIMEFORMAT='%3U %3S'\n{ time \"$@\" &>/dev/null; } 2>&1\n");
        let printed = self.run(&format!("env LC_ALL=C bash timed.sh {line}"));
        printed.split_whitespace().map(|seconds| seconds.parse::<f64>().unwrap()).sum()
    }

    /// The peak resident size in MiB, by GNU time.
    pub fn memory(&self, line: &str) -> f64 {
        self.time(&format!("/usr/bin/time -f %M -o memory {line}"), 0);
        fs::read_to_string(self.0.join("memory")).unwrap().trim().parse::<f64>().unwrap() / 1024.0
    }
}

/// The median of each contender's figures. They take turns, so that noise falls on all alike.
pub fn medians(contenders: usize, rounds: usize, mut measure: impl FnMut(usize) -> f64) -> Vec<f64> {
    let mut figures = vec![Vec::new(); contenders];
    for contender in (0..rounds).flat_map(|_| 0..contenders) {
        figures[contender].push(measure(contender));
    }
    figures.iter_mut().for_each(|figures| figures.sort_by(f64::total_cmp));
    figures.iter().map(|figures| figures[rounds / 2]).collect()
}
