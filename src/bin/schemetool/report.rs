//! Messages on standard error. A failure to print one is ignored: there is nowhere left to say so.

use std::fmt::Display;
use std::io::Write;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use schemetool::Diagnostic;

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    let is_plain = AutoStream::choice(&std::io::stderr()) == ColorChoice::Never;
    let draw = |diagnostic: &Diagnostic| if is_plain { diagnostic.to_string() } else { diagnostic.to_colored_string() };
    for (at, diagnostic) in diagnostics.iter().enumerate() {
        print(&format!("{}{}\n", if at > 0 { "\n" } else { "" }, draw(diagnostic)));
    }
}

pub fn error(error: &anyhow::Error) {
    match error.downcast_ref::<schemetool::Error>() {
        Some(error) => diagnostics(error.diagnostics()),
        None => labelled("error", AnsiColor::BrightRed, format_args!("{error:#}")),
    }
}

pub fn warning(message: impl Display) {
    labelled("warning", AnsiColor::Yellow, message);
}

pub fn note(message: impl Display) {
    print(&format!("{message}\n"));
}

fn labelled(label: &str, color: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    note(format_args!("{style}{label}{style:#}: {message}"));
}

fn print(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
}
