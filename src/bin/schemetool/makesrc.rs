//! `schemetool makesrc`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use schemetool::{Format, Generator, Scheme, Selection};

use crate::connect::Connect;
use crate::source::{Source, Subset, USUAL_NAME, ValuesFiles};
use crate::{Outcome, isolation, output, report};

const AFTER_HELP: &str = "\
Options for -D:
  gen-namespaces=1                 C++, C#: put the code in a namespace named after the scheme
  gen-table-prefix=1               C, Pascal: start the names of tables with the scheme's name
  gen-typedef=1                    C: add a typedef for each table
  gen-helpers=1                    C: add functions that initialise, verify, convert and print records
  gen-scheme-string=0              leave out the scheme string (Rust always has it)
  gen-standalone=1                 Java, C#: include the helpers, so that the code does not need the exchange's SDK
  c-wchar-type=TYPE                C: use this type for the elements of wN fields
  c-values-namespace=NAME          C: use this prefix for named values; in C++, it is their namespace
  cpp-namespace=A::B               -O cpp: use this namespace (default: the output file's name without its extension)
  java-class-name=NAME             Java: give the outer class this name (default: the output file's name)
  java-user-package=NAME           Java: put the class in this package
  java-time-format=date|long       Java: use this type for times (default: date)
  java-bcd-format=bigdecimal|long  Java: use this type for decimals (default: bigdecimal)
  java-encoding=ascii|utf-8        Java: write comments in this encoding (default: ascii, with escapes)
  net-user-namespace=NAME          C#: put the code in this namespace
  net-time-format=datetime|long    C#: use this type for times (default: datetime)
  net-bcd-format=decimal|long      C#: use this type for decimals (default: decimal)
  net-span=1                       C#: add a View, which reads a ReadOnlySpan<byte> and allocates nothing

Examples:
  schemetool makesrc -o futinfo.h forts_scheme.ini FUTINFO
  schemetool makesrc -O rust -o trades.rs -t orders_log --fields orders_log=replID,price trades.ini
  schemetool makesrc -O cs --values spectra -o Commands.cs forts_messages.ini
  schemetool makesrc --all --check -o all.h forts_scheme.ini
  schemetool makesrc -o pos.h --conn 'p2tcp://127.0.0.1:4001;app_name=stool' --stream FORTS_POS_REPL";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Where to read schemes: a scheme file, a recording, `-` for standard input, `|FILE|path|name` or `|STRING|…`
    #[arg(required_unless_present_any = ["live", "shared_values"], conflicts_with = "live")]
    source: Option<PathBuf>,

    /// The names of the schemes to use. If the file has only one scheme, you need not name it
    #[arg(value_name = "SCHEME")]
    schemes: Vec<String>,

    /// Use every scheme in the file
    #[arg(long, conflicts_with = "schemes")]
    all: bool,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The language to generate [default: c]
    #[arg(short = 'O', long, value_name = "FORMAT", ignore_case = true)]
    output_format: Option<OutputFormat>,

    /// Render this minijinja template instead of a built-in language
    #[arg(long, value_name = "FILE", conflicts_with = "output_format")]
    template: Option<PathBuf>,

    #[command(flatten)]
    subset: Subset,

    #[command(flatten)]
    values: ValuesFiles,

    /// Rust: write only the types of --values, as a module that other generated modules share
    #[arg(long, requires = "paths", conflicts_with_all = ["source", "live", "all", "tables", "fields", "scheme_name"])]
    shared_values: bool,

    /// Rust: take the types of --values from this module, such as `crate::values`
    #[arg(long, value_name = "PATH", requires = "paths", conflicts_with = "shared_values")]
    values_module: Option<String>,

    /// Give the scheme this name
    #[arg(long = "scheme_name", alias = "scheme-name", value_name = "NAME")]
    scheme_name: Option<String>,

    /// Set an option of the language (repeatable)
    #[arg(short = 'D', value_name = "KEY=VALUE")]
    defines: Vec<String>,

    /// Write nothing, and exit with status 1 if the output file is missing or out of date
    #[arg(long, requires = "output")]
    check: bool,

    /// Log progress to standard error
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    connect: Connect,
}

#[derive(Clone, Copy, ValueEnum)]
enum OutputFormat {
    C,
    Cpp,
    Pas,
    Java,
    Cs,
    Python,
    Json,
    Rust,
    Ini,
}

impl OutputFormat {
    fn of_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            // Released command lines write C to such a file, and print nothing.
            cpp if cpp.eq_ignore_ascii_case("cpp") => None,
            "rs" => Some(Self::Rust),
            "py" => Some(Self::Python),
            other => Self::from_str(other, true).ok(),
        }
    }

    fn format(self) -> Format {
        match self {
            Self::C => Format::C,
            Self::Cpp => Format::Cpp,
            Self::Pas => Format::Pascal,
            Self::Java => Format::Java,
            Self::Cs => Format::CSharp,
            Self::Python => Format::Python,
            Self::Json => Format::Json,
            Self::Rust => Format::Rust,
            Self::Ini => Format::Ini,
        }
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.template.is_some()
        && let Some(outcome) = isolation::rerun()?
    {
        return Ok(outcome);
    }
    let generator = args.generator()?;
    report::diagnostics(&generator.check()?);
    args.values.paths.iter().try_for_each(|path| args.keep_from_overwriting(&Source::file(path)))?;
    let values = args.values.read()?;
    if args.shared_values {
        return args.deliver(generator.generate_shared_values(&values)?.as_bytes());
    }
    let mut schemes = args.read_schemes()?;
    values.apply(&mut schemes)?;
    report::diagnostics(&generator.warnings(&schemes));
    for scheme in &schemes {
        args.log(format_args!("scheme {}: {} tables", scheme.name(), scheme.tables().len()));
    }
    if args.template.is_some() {
        isolation::limit_memory();
    }
    // The process is about to end, which frees the model faster.
    let schemes = std::mem::ManuallyDrop::new(schemes);
    args.deliver(generator.generate(&schemes)?.as_bytes())
}

impl Args {
    fn log(&self, progress: impl std::fmt::Display) {
        if self.verbose {
            report::note(progress);
        }
    }

    fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    fn language(&self) -> Generator {
        let implied =
            self.output_file().and_then(OutputFormat::of_extension).filter(|implied| implied.format() != Format::C);
        if let (None, Some(name)) = (self.output_format, implied.and_then(|implied| implied.to_possible_value())) {
            report::warning(format_args!(
                "the output is C, whatever the file is called; did you mean `-O {}`?",
                name.get_name()
            ));
        }
        Generator::new(self.output_format.map_or(Format::C, OutputFormat::format))
    }

    fn generator(&self) -> Result<Generator> {
        let generator = match &self.template {
            Some(path) => {
                self.keep_from_overwriting(&Source::file(path))?;
                Generator::from_template(path)?
            }
            None => self.language(),
        };
        let generator = self.output_file().into_iter().fold(generator, Generator::output_name);
        let generator = self.values_module.iter().fold(generator, Generator::values_module);
        let defines = self.defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        Ok(defines.fold(generator, |generator, (key, value)| generator.define(key, value)))
    }

    fn keep_from_overwriting(&self, input: &Source) -> Result<()> {
        match self.output_file().filter(|path| input.is_same_file(path)) {
            Some(path) => bail!("{} is the input; it is not written over", path.display()),
            None => Ok(()),
        }
    }

    fn read_file(&self, operand: &Path) -> Result<Vec<Scheme>> {
        let source =
            Source::parse(operand, self.connect.encoding())?.asked_for(self.schemes.first().map(String::as_str));
        self.keep_from_overwriting(&source)?;
        self.log(format_args!("reading {}", operand.display()));
        let selection = self.schemes.iter().fold(self.subset.selection(), Selection::scheme);
        source.read(if self.all { selection.all_schemes() } else { selection })
    }

    fn read_schemes(&self) -> Result<Vec<Scheme>> {
        ensure!(
            self.scheme_name.is_none() || self.connect.streams().len() < 2,
            "--scheme_name cannot name several streams"
        );
        let mut schemes = match self.connect.live()? {
            Some(live) => self.connect.fetch(&live, &self.subset.selection(), self.verbose)?,
            None => self
                .read_file(self.source.as_deref().context("name a scheme file, or a stream with --conn or --feeds")?)?,
        };
        let usual_name = (self.connect.streams().len() == 1).then_some(USUAL_NAME);
        if let Some(name) = self.scheme_name.as_deref().or(usual_name) {
            ensure!(schemes.len() == 1, "--scheme_name names one scheme, but {} are selected", schemes.len());
            schemes = vec![schemes.remove(0).renamed(name)?];
        }
        Ok(schemes)
    }

    fn deliver(&self, code: &[u8]) -> Result<Outcome> {
        let Some(path) = self.output_file() else {
            ensure!(!self.check, "--check needs a file after -o");
            return output::to_stdout(code).map(|()| Outcome::Done);
        };
        if self.check && !output::is_current(path, code)? {
            report::note(format_args!("{} is {}", path.display(), if path.exists() { "stale" } else { "missing" }));
            return Ok(Outcome::Differs);
        }
        let is_written = !self.check && output::to_file(path, code)?;
        self.log(format_args!("{} {}", path.display(), if is_written { "is written" } else { "is up to date" }));
        Ok(Outcome::Done)
    }
}
