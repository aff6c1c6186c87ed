//! The `schemetool` command.

mod connect;
mod library_log;
mod makesrc;
mod output;
mod progress;
mod report;
mod source;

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
  schemetool makesrc --help

Exit status: 0 done, 1 a check found a difference, 2 an error.";

#[derive(Subcommand)]
enum Command {
    /// Generate code from a scheme
    Makesrc(makesrc::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  schemetool completions bash > ~/.local/share/bash-completion/completions/schemetool"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// How a command ends, short of an error.
#[derive(Clone, Copy)]
enum Outcome {
    Done = 0,
    Differs = 1,
}

const ERROR_STATUS: u8 = 2;

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Makesrc(args) => makesrc::run(&args),
        Command::Completions { shell } => completions(shell),
    };
    match outcome {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) => {
            report::error(&error);
            ExitCode::from(ERROR_STATUS)
        }
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "schemetool", &mut script);
    output::to_stdout(&script).map(|()| Outcome::Done)
}
