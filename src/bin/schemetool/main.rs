//! The `schemetool` command.

mod check;
mod connect;
mod diff;
mod dump;
mod grid;
mod import;
mod isolation;
mod library_log;
mod live_output;
mod makesrc;
mod output;
mod progress;
mod record;
mod report;
mod rows;
mod show;
mod source;
mod summary;
mod trade_report;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Reads the Moscow Exchange's Plaza-2 data schemes, and generates code for their records.
#[derive(Parser)]
#[command(name = "schemetool", version, args_override_self = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  schemetool makesrc -o futinfo.h forts_scheme.ini FUTINFO
  schemetool show forts_scheme.ini FUTINFO -t session
  schemetool diff old/pos.ini new/pos.ini

The exit status is 0 on success, 1 if a check found a difference, and 2 after an error.";

#[derive(Subcommand)]
enum Command {
    /// Generate code from a scheme
    Makesrc(makesrc::Args),
    /// List a file's schemes or a scheme's tables, draw a table's layout, or summarise a recording
    Show(show::Args),
    /// Report every fault in scheme files
    Check(check::Args),
    /// Report what a new release of a scheme changes, and which programs the changes break
    Diff(diff::Args),
    /// Append the events of live streams to recordings
    Record(record::Args),
    /// Convert QScalp order logs and feed tables to recordings, keeping the original time of each row
    Import(import::Args),
    /// Print a recording's rows, or write them as CSV or Parquet
    Dump(dump::Args),
    /// Print a live stream's rows as their transactions are committed
    Watch(watch::Args),
    /// Summarise the profit, fees and orders of live or simulated trading days
    Report(trade_report::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  schemetool completions bash > ~/.local/share/bash-completion/completions/schemetool"
    )]
    Completions {
        /// The shell that will load the script
        shell: clap_complete::Shell,
    },
}

/// How a command ends, unless it returns an error.
#[derive(Clone, Copy)]
enum Outcome {
    Done = 0,
    Differs = 1,
    /// The errors are printed already.
    Faulty = ERROR_STATUS as isize,
}

const ERROR_STATUS: u8 = 2;

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Makesrc(args) => makesrc::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Dump(args) => dump::run(&args),
        Command::Watch(args) => watch::run(&args),
        Command::Report(args) => trade_report::run(&args),
        Command::Completions { shell } => completions(shell),
    };
    let outcome = outcome.unwrap_or_else(|error| {
        report::error(&error);
        Outcome::Faulty
    });
    ExitCode::from(isolation::exit_status(outcome))
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "schemetool", &mut script);
    output::to_stdout(&script).map(|()| Outcome::Done)
}
