//! C# under .NET, with nullable references, checked arithmetic and warnings as errors.

use crate::support::{STRICT_C, Work, read_project_file, run};

const EVERY: &str = "@schemes/every_type.ini -O cs -Dgen-standalone=1 -Dnet-span=1";

pub fn project() -> Work {
    let work = Work::new();
    work.write("Program.csproj", read_project_file("tests/fixtures/dotnet/Program.csproj"));
    work
}

/// Gives the command that runs it.
#[track_caller]
pub fn build(work: &Work) -> &'static str {
    run(work.command("dotnet build --nologo --disable-build-servers -o out").env("DOTNET_CLI_TELEMETRY_OPTOUT", "1"))
        .ok();
    "dotnet out/Program.dll"
}

#[test]
#[ignore = "needs dotnet"]
fn classes_and_views_read_what_c_writes() {
    let work = project();
    work.makesrc("-o every.h @schemes/every_type.ini").ok();
    work.run("cc -I. -o sample @tests/fixtures/sample/sample.c").ok();
    work.run("./sample write record.bin").ok();
    work.makesrc(&format!("{EVERY} -o every.cs")).ok();
    work.makesrc(&format!("{EVERY} -o longs.cs -Dnet-user-namespace=Longs {}", crate::csharp::LONGS)).ok();
    work.makesrc("-O cs -o keywords.cs --all @tests/fixtures/keywords.ini -Dgen-standalone=1 -Dnet-span=1 -Dnet-user-namespace=K").ok();
    work.makesrc(&format!("-O cs -o named.cs -Dnet-span=1 -Dnet-user-namespace=N {}", crate::values::NAMED)).ok();
    work.write("Views.cs", read_project_file("tests/fixtures/dotnet/Views.cs"));

    let generate = |options: &str| work.makesrc(&format!("@schemes/every_type.ini {options}")).ok();
    generate("-o all.h -Dgen-helpers=1 -Dgen-table-prefix=1");
    generate("-o all.c --template @tests/fixtures/dotnet/write.c.j2 -Dname=all");
    generate("-o read.cs --template @tests/fixtures/dotnet/read.cs.j2 -Dname=all");
    work.makesrc(&format!("{EVERY} -o all.cs -Dnet-user-namespace=all -Dgen-namespaces=1")).ok();
    work.run(&format!("cc {STRICT_C} -o all all.c")).ok();
    work.write("all.bin", work.command("./all").output().unwrap().stdout);
    assert_eq!(work.run(build(&work)).ok(), "all agrees\nviews agree\n");
}
