//! The manual's links, its index, its first programs, and the two READMEs.

use std::fs;
use std::path::Path;

use crate::support::{Work, code_block, project_file, read_project_file};

const READMES: [&str; 2] = ["README.md", "README.ru.md"];

struct Page {
    /// The lines outside the blocks of code.
    prose: Vec<String>,
    /// Each block of code, with its language as its first line.
    blocks: Vec<String>,
}

impl Page {
    fn parse(text: &str) -> Self {
        let mut page = Self { prose: Vec::new(), blocks: Vec::new() };
        let mut block: Option<String> = None;
        for line in text.lines() {
            match (line.trim_start().strip_prefix("```"), &mut block) {
                (Some(language), None) => block = Some(format!("{language}\n")),
                (Some(_), Some(_)) => page.blocks.extend(block.take()),
                (None, Some(code)) => code.push_str(&format!("{line}\n")),
                (None, None) => page.prose.push(line.to_owned()),
            }
        }
        assert_eq!(block, None, "a block of code is not closed");
        page
    }

    fn read(path: &str) -> Self {
        Self::parse(&read_project_file(path))
    }

    /// The code inside sentences, sorted, since a translation may change the order of words.
    fn inline_code(&self) -> Vec<String> {
        let mut spans: Vec<_> = self.prose.join(" ").split('`').skip(1).step_by(2).map(String::from).collect();
        spans.sort();
        spans
    }

    fn links(&self) -> Vec<String> {
        let mut links = Vec::new();
        for paragraph in self.prose.split(String::is_empty) {
            let without_code: String = paragraph.join(" ").split('`').step_by(2).collect();
            for rest in without_code.split("](").skip(1) {
                links.push(rest.split(')').next().unwrap().to_owned());
            }
        }
        links
    }

    /// The headings' anchors, as GitHub makes them.
    fn anchors(&self) -> Vec<String> {
        let mut anchors = Vec::new();
        for line in &self.prose {
            let Some(heading) = line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '))
            else {
                continue;
            };
            let mut name = heading.trim().to_lowercase().replace(' ', "-");
            name.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
            let mut anchor = name.clone();
            let mut repeats = 0;
            while anchors.contains(&anchor) {
                repeats += 1;
                anchor = format!("{name}-{repeats}");
            }
            anchors.push(anchor);
        }
        anchors
    }
}

fn docs() -> Vec<String> {
    let names = fs::read_dir(project_file("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages: Vec<_> =
        names.map(|name| format!("docs/{}", name.display())).filter(|path| path.ends_with(".md")).collect();
    assert!(!pages.is_empty());
    pages
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    if anchor.is_empty() {
        return target.exists();
    }
    fs::read_to_string(target).is_ok_and(|text| Page::parse(&text).anchors().iter().any(|name| name == anchor))
}

#[test]
fn links_and_headings_are_found_only_outside_code() {
    let page = Page::parse("# In C++\n```sh\n# no [a](b)\n```\n## In `c`\n[`x`](y.md#z) and `f[0](1)`\n");
    assert_eq!(page.anchors(), ["in-c", "in-c-1"]);
    assert_eq!(page.links(), ["y.md#z"]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for path in docs().into_iter().chain(READMES.map(String::from)) {
        for link in Page::read(&path).links() {
            if !link.contains("://") && !leads_somewhere(&project_file(&path), &link) {
                broken.push(format!("{path}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn every_page_is_in_both_indexes() {
    for (readme, heading) in READMES.into_iter().zip(["## Documentation", "## Документация"]) {
        let text = read_project_file(readme);
        let links = Page::parse(text.split_once(heading).unwrap().1).links();
        for page in docs() {
            assert!(links.contains(&page), "the index of {readme} lacks {page}");
        }
    }
}

#[test]
fn the_russian_readme_has_the_same_code_and_commands() {
    let [english, russian] = READMES.map(Page::read);
    assert!(code_block(&read_project_file("README.md"), "sh").contains("schemetool makesrc"));
    assert_eq!(english.blocks, russian.blocks);
    assert_eq!(english.inline_code(), russian.inline_code());
}

#[test]
fn the_readme_shows_what_the_generator_writes() {
    let readme = read_project_file("README.md");
    let header = Work::new().write("market.ini", code_block(&readme, "ini")).makesrc("market.ini").quiet();
    let sample = code_block(&readme, "c");
    assert!(sample.contains("struct "));
    assert!(header.contains(sample), "the README's sample is not in:\n{header}");
}

/// A crate with the page's first manifest and first program.
fn first_program(name: &str) -> Work {
    let page = read_project_file(&format!("docs/{name}.md"));
    let work = Work::new();
    work.make_crate(&format!("first_{name}"), 2024, &code_block(&page, "toml").replace("../schemetool/", "@"));
    work.write("src/main.rs", code_block(&page, "rust"));
    work
}

/// It is not run, since it would connect to a router.
#[test]
#[ignore = "builds the reader's crate and all of its dependencies"]
fn the_first_program_of_the_client_compiles() {
    let work = first_program("client");
    for file in ["examples/feeds/MARKET.ini", "examples/values.ini", "schemes/commands.ini"] {
        work.write(file, read_project_file(file));
    }
    work.cargo("check --quiet").quiet();
}

#[test]
#[ignore = "builds the reader's crate and all of its dependencies"]
fn the_first_program_of_the_trader_trades() {
    let work = first_program("trader");
    let day = read_project_file("examples/day/exchange.ini").replace("[exchange]\n", "[exchange]\nend=10:20\n");
    let printed = work.write("day/exchange.ini", day).cargo("run --quiet").ok();
    let fills: u64 = printed.split_once(" fills, position ").unwrap().0.parse().unwrap();
    let report: serde_json::Value =
        serde_json::from_str(&work.run("schemetool report out --format json").ok()).unwrap();
    assert!(fills > 0);
    assert_eq!(report["total"]["fills"], fills);
}
