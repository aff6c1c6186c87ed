use crate::support::Work;

const SQL: &str = "--template @templates/examples/sql.j2";

#[test]
fn a_template_sees_the_model_that_json_has() {
    let work = Work::new();
    work.write("all.j2", "{{ {'format_version': format_version, 'schemes': schemes} | tojson }}");
    let parsed = |arguments| serde_json::from_str::<serde_json::Value>(&work.makesrc(arguments).ok()).unwrap();
    assert_eq!(parsed("--template all.j2 @schemes/every_type.ini"), parsed("-O json @schemes/every_type.ini"));
}

#[test]
fn filters_and_defines() {
    let work = Work::new();
    let filters = ["snake_case", "upper_snake_case", "camel_case", "pascal_case", "kebab_case"]
        .map(|filter| format!("{{{{ name | {filter} }}}} "));
    work.write(
        "t.html",
        format!(
            "\u{feff}{{% set name = scheme.tables[0].fields[0].name %}}\n{}{{{{ defines.mine }}}}\n",
            filters.concat()
        ),
    );
    assert_eq!(
        work.makesrc("--template t.html -Dmine=<a=b> @schemes/trades.ini").quiet(),
        "repl_id REPL_ID replId ReplId repl-id <a=b>\n"
    );
    work.makesrc("--template t.html -o t.html @schemes/trades.ini").fails(2, "is the input");
}

#[test]
fn an_error_gives_the_line_of_the_template() {
    let work = Work::new();
    for (template, words) in
        [("{{ scheme.nmae }}", "undefined value"), ("{% for %}", "syntax error"), ("{{ 1 | shout }}", "unknown filter")]
    {
        let error = work
            .write("t.j2", format!("first\n{template}\n"))
            .makesrc("--template t.j2 -o out @schemes/trades.ini")
            .fails(2, words);
        assert!(error.contains("--> t.j2:2:") && error.contains(template) && !work.path("out").exists(), "{error}");
    }
    work.write("t.j2", b"ok\n\xf6").makesrc("--template t.j2 @schemes/trades.ini").fails(2, "not valid UTF-8");
}

#[test]
fn a_runaway_template_is_an_error() {
    let work = Work::new();
    for (template, words) in [
        ("{% set n = namespace() %}{% set n.me = n %}{{ n }}", "a value that contains itself"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "too many steps"),
        (
            "{% set n = namespace(s='x') %}{% for i in range(40) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
            "too many steps",
        ),
    ] {
        work.write("t.j2", template).makesrc("--template t.j2 -o out @schemes/trades.ini -t heartbeat").fails(2, words);
        assert!(!work.path("out").exists());
    }
}

#[test]
#[ignore = "needs sqlite3"]
fn the_sql_example_loads_into_sqlite() {
    let work = Work::new();
    let sql = work.makesrc(&format!("{SQL} @schemes/every_type.ini -Ddecimal=TEXT")).ok()
        + &work.makesrc(&format!("{SQL} @schemes/trades.ini")).quiet()
        + &work.makesrc(&format!("{SQL} @tests/fixtures/keywords.ini self index")).quiet()
        + "INSERT INTO defaults DEFAULT VALUES; SELECT text, price, uint8, hex(raw) FROM defaults;
           SELECT name FROM pragma_table_info('orders_log') WHERE pk;
           SELECT name, desc FROM pragma_index_xinfo('sample.by_time') WHERE key;";
    let input = std::fs::File::open(work.write("all.sql", sql).path("all.sql")).unwrap();
    let expected = "\"да\" \\ ; # */ } // 'x' ??/ <&>|-12.34567|18446744073709551615|00FF\nreplID\nmoment|1\nint4|1\n";
    assert_eq!(crate::support::run(work.command("sqlite3 -bail").stdin(input)).quiet(), expected);
}
