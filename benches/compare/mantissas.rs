//! A decimal's mantissa in C, Pascal and Java.

use crate::gateway::{built, on_one_core};

pub fn run() {
    let folder = built();
    println!("| what | ns | a loop that checks nothing, ns | ratio |\n| --- | --: | --: | --: |");
    folder.run("schemetool makesrc -Dgen-helpers=1 -o trades.h @/schemes/trades.ini");
    folder.run("cc -O2 -I. -I@/gateway/include -o mantissas @/benches/compare/mantissas.c -Ltarget/release -lcgate");
    print!("{}", folder.run(&on_one_core("./mantissas")));

    println!("\n| language | ns | allocated |\n| --- | --: | --: |");
    folder.run("schemetool makesrc -O pas -o trades.pas @/schemes/trades.ini");
    folder.run("fpc -Mdelphi -O2 -Fu. -FE. @/benches/compare/mantissas.pas");
    print!("{}", folder.run(&on_one_core("./mantissas")));
    folder.run(
        "schemetool makesrc -O java -o Trades.java -Dgen-standalone=1 -Djava-bcd-format=long @/schemes/trades.ini",
    );
    folder.run("javac -d . Trades.java @/benches/compare/Mantissas.java");
    print!("{}", folder.run("java -cp . Mantissas"));
}
