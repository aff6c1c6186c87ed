//! Runs schemetool beside its peers. docs/performance.md says what it needs and what it found.
//!
//! `cargo bench -- [SECTION…] [FILE.ini]`

mod backtest;
mod book;
mod client;
mod compile;
mod cpp;
mod dotnet;
mod gateway;
mod generate;
mod history;
mod input;
mod mantissas;
mod measure;
mod python;
mod runtime;

use std::path::Path;

fn main() {
    if let Some(what) = std::env::args().skip_while(|argument| argument != "--contend").nth(1) {
        return client::contend(&what);
    }
    if let Some(at) = std::env::args().position(|argument| argument == "--backtest") {
        return backtest::contend(&Vec::from_iter(std::env::args().skip(at + 1)));
    }
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let (files, sections): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.ends_with(".ini"));
    let file = files.first().map(Path::new);
    let all: [(&str, &dyn Fn()); 12] = [
        ("generate", &|| generate::against_flatc(file)),
        ("growth", &generate::growth),
        ("compile", &compile::run),
        ("runtime", &runtime::run),
        ("mantissas", &mantissas::run),
        ("cpp", &|| cpp::run(file)),
        ("dotnet", &dotnet::run),
        ("python", &|| python::run(file)),
        ("gateway", &gateway::run),
        ("client", &client::run),
        ("book", &book::run),
        ("backtest", &backtest::run),
    ];
    if let Some(unknown) = sections.iter().find(|wanted| all.iter().all(|(name, _)| name != *wanted)) {
        panic!("there is no section `{unknown}`; choose from {:?}", all.map(|(name, _)| name));
    }
    for (name, run) in
        all.iter().filter(|(name, _)| sections.is_empty() || sections.iter().any(|wanted| wanted == name))
    {
        println!("\n## {name}\n");
        run();
    }
}
