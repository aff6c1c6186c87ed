//! What `-O cpp` costs a program, and its build.

use std::path::Path;

use crate::gateway::on_one_core;
use crate::generate::{language_against_flatc, write_for_both};
use crate::input;
use crate::measure::{Folder, medians};

pub fn run(file: Option<&Path>) {
    let folder = Folder::new("cpp");
    println!("| what | schemetool | peer | ratio |\n| --- | --: | --: | --: |");
    folder.run("schemetool makesrc -Dgen-helpers=1 -o trades.h @/schemes/trades.ini");
    folder.run("schemetool makesrc -O cpp -o trades.hpp @/schemes/trades.ini");
    folder.run("g++ -std=c++17 -O2 -fno-strict-aliasing -I. -o getters @/benches/compare/getters.cpp");
    print!("{}", folder.run(&on_one_core("./getters")));

    write_for_both(&folder, &file.map_or_else(|| input::release(1).into(), |path| std::fs::read(path).unwrap()));
    folder.run("schemetool makesrc --all -O cpp -o all.hpp in.ini");
    folder.run("flatc --cpp in.fbs");
    folder.write("0.cpp", "#include \"all.hpp\"\n").write("1.cpp", "#include \"in_generated.h\"\n");
    let times = medians(2, 9, |at| folder.processor_time(&format!("g++ -std=c++17 -c {at}.cpp")));
    println!(
        "| compiling the header, against flatc's, s | {:.2} | {:.2} | {:.2} |",
        times[0],
        times[1],
        times[0] / times[1]
    );
    language_against_flatc(&folder, "cpp", file);
}
