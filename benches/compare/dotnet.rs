//! Generated C# under .NET: a class over a stream, beside a view of a span.

use crate::measure::Folder;

pub fn run() {
    let folder = Folder::new("dotnet");
    let project = include_str!("../../tests/fixtures/dotnet/Program.csproj");
    folder.write(
        "Program.csproj",
        project.replace("<CheckForOverflowUnderflow>true", "<CheckForOverflowUnderflow>false"),
    );
    folder.write("Program.cs", include_str!("Views.cs"));
    folder.run("schemetool makesrc -O cs -o trades.cs -Dgen-standalone=1 -Dnet-span=1 @/schemes/trades.ini");
    folder.run("dotnet build --nologo --disable-build-servers -c Release -o out");
    print!("{}", folder.run("dotnet out/Program.dll"));
}
