//! What the fuzzer runs on each input. Nothing may panic, and what is accepted must read back.

use std::io::Cursor;
use std::sync::LazyLock;

use base64::Engine;
use schemetool::{Diff, Dump, DumpFormat, Format, Generator, Scheme, SchemeFile, Selection, Severity, Values};
use schemetool_recording::feed::{Feed, Replies, Text};
use schemetool_recording::file::EntryReader;
use schemetool_recording::import::{Input, Output, import_table, qscalp};
use schemetool_runtime::stream::Position;

fn select_all(bytes: &[u8]) -> Result<Vec<Scheme>, schemetool::Error> {
    Ok(SchemeFile::from_bytes("in.ini", bytes)?.select(&Selection::new().all_schemes())?.schemes)
}

fn reads_back(schemes: &[Scheme]) {
    let written = Generator::new(Format::Ini).generate(schemes).unwrap();
    assert_eq!(select_all(written.as_bytes()).unwrap(), schemes);
    for text in schemes.iter().map(Scheme::to_scheme_string) {
        let read = Scheme::from_scheme_string("S", &text).unwrap();
        assert_eq!(Scheme::from_scheme_string("S", &read.to_scheme_string()).unwrap(), read);
    }
}

fn generates(schemes: &[Scheme], options: usize) {
    for format in [
        Format::C,
        Format::Cpp,
        Format::Pascal,
        Format::Java,
        Format::CSharp,
        Format::Rust,
        Format::Json,
        Format::Python,
    ] {
        let options = ["gen-helpers", "gen-standalone", "gen-namespaces"].iter().take(options);
        options.fold(Generator::new(format), |generator, key| generator.define(*key, "1")).generate(schemes).unwrap();
    }
}

pub fn ini(bytes: &[u8]) {
    let found = SchemeFile::from_bytes("in.ini", bytes).unwrap().check();
    assert!(found.iter().all(|diagnostic| !diagnostic.to_string().is_empty()));
    let Ok(schemes) = select_all(bytes) else {
        return assert!(found.iter().any(|diagnostic| diagnostic.severity() == Severity::Error));
    };
    reads_back(&schemes);
    generates(&schemes, bytes.len() % 4);
    assert_eq!(Diff::new().compare(&schemes, &schemes).unwrap(), []);
    let changes = Diff::new().compare(&schemes[..1], &schemes[schemes.len() - 1..]).unwrap();
    assert!(changes.iter().all(|change| !change.message.is_empty() && !change.message.starts_with(' ')));
}

pub fn values(bytes: &[u8]) {
    static SCHEMES: LazyLock<Vec<Scheme>> = LazyLock::new(|| {
        let fields = "field=a,i1\nfield=b,u2,,7\nfield=c,i4,,-1\nfield=d,i8\nfield=e,u8\nfield=f,c3\n";
        select_all(format!("[dbscheme:S]\ntable=t\n[table:S:t]\n{fields}msgid=1\nrequest=1\n").as_bytes()).unwrap()
    });
    let named = |bytes: &[u8]| {
        let mut schemes = SCHEMES.clone();
        Values::new().reader("in.ini", bytes)?.apply(&mut schemes).map(|_| schemes)
    };
    let ini = |schemes: &[Scheme]| Generator::new(Format::Ini).generate(schemes).unwrap();
    match named(bytes) {
        Ok(schemes) => {
            generates(&schemes, bytes.len() % 4);
            let written = ini(&schemes);
            assert!(written == ini(&SCHEMES) || ini(&named(written.as_bytes()).unwrap()) == written);
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

/// The input is tried as the string, and as the XML inside one.
pub fn scheme_string(bytes: &[u8]) {
    let encoded =
        base64::engine::general_purpose::URL_SAFE.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 0));
    for text in [String::from_utf8_lossy(bytes).into(), format!("|STRING|X{encoded}")] {
        match Scheme::from_scheme_string("S", &text) {
            Ok(scheme) => reads_back(&[scheme]),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
}

/// Mends the checksums, so that the fuzzer gets past them.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let mut rest = bytes.get_mut(16..).unwrap_or_default();
    while let Some((header, after)) = rest.split_first_chunk_mut::<16>() {
        let length = u32::from_le_bytes(header.as_chunks().0[0]) as usize;
        let (payload, after) = after.split_at_mut(length.min(after.len()));
        header[8..12].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
        let own = crc32fast::hash(&header[..12]);
        header[12..].copy_from_slice(&own.to_le_bytes());
        rest = after;
    }
    bytes
}

fn dump(dump: &Dump, reader: EntryReader) -> Option<String> {
    let mut out = Vec::new();
    dump.write_from(reader, &mut out).ok().map(|_| String::from_utf8(out).unwrap())
}

pub fn recording(bytes: &[u8]) {
    for bytes in [bytes.to_vec(), resealed(bytes)] {
        let open = || EntryReader::from_bytes("in.rec", bytes.clone());
        let (Ok(mut reader), mut position) = (open(), Position::default()) else { continue };
        while let (Ok(Some(_)), Ok(Some((_, entry)))) = (reader.next_time(), reader.next_entry()) {
            entry.advance(&mut position);
        }
        let [all, latest, _] = [Dump::default(), Dump::default().latest(), Dump::new(DumpFormat::Tsv)]
            .map(|how| dump(&how, open().unwrap()));
        assert!(latest.is_none_or(|latest| latest.lines().all(|row| all.as_ref().unwrap().contains(row))));
    }
}

/// A salvage prints a sound file as a plain dump does, and warns of any other.
pub fn salvage(bytes: &[u8]) {
    for bytes in [bytes.to_vec(), resealed(bytes)] {
        let print = |how: Dump| {
            let mut out = Vec::new();
            let reader = how.reader("in.rec".into(), Box::new(Cursor::new(bytes.clone())));
            let warnings = reader.and_then(|reader| how.write_from(reader, &mut out));
            (warnings.ok(), out)
        };
        let (plain_warnings, plain) = print(Dump::default());
        let (warnings, salvaged) = print(Dump::default().salvage());
        match plain_warnings {
            Some(none) if none.is_empty() => assert!(warnings.is_some() && salvaged == plain),
            // What passes for a torn tail may be a frame that has lost its middle, with sound ones after it.
            Some(_) => assert!(warnings.is_some_and(|warnings| !warnings.is_empty()) && salvaged.starts_with(&plain)),
            None => assert!(warnings.is_none_or(|warnings| !warnings.is_empty())),
        }
        for how in [Dump::default().latest(), Dump::default().events(), Dump::new(DumpFormat::Tsv)] {
            assert!(str::from_utf8(&print(how.salvage()).1).is_ok());
        }
    }
}

/// The input's bytes pick whole lines, which reaches orders of directives that random text rarely does.
pub fn script(bytes: &[u8]) {
    const LINES: [&str; 17] = [
        "sample\t\t1",
        "defaults\t\t2",
        "bytes_only",
        "bytes_only\t\t\t1",
        "bytes_only\t\t\t1\t5",
        "bytes_only\t2024-03-01T10:00:00\t\t2",
        "bytes_only\t2024-03-01T10:00:01\t\t\t9223372036854775807",
        "",
        "[online]",
        "[online]\t2024-03-01T10:00:00",
        "[lifenum 1]",
        "[lifenum 2]",
        "[cleardeleted bytes_only 3]",
        "[cleardeleted bytes_only max]",
        "[drop]",
        "[wait sample]",
        "[drop 2s]",
    ];
    let lines = bytes.iter().map(|&byte| LINES[usize::from(byte) % LINES.len()]);
    feed(Vec::from_iter(["TOPIC\tTIME\tint1\treplID\treplRev"].into_iter().chain(lines)).join("\n").as_bytes());
}

pub fn feed(bytes: &[u8]) {
    static SCHEME: LazyLock<Scheme> = LazyLock::new(|| {
        let ini = include_str!("../../../schemes/every_type.ini").to_owned()
            + "field=replID,i8\nfield=replRev,i8\nfield=TIME,t\n";
        select_all(ini.as_bytes()).unwrap().remove(0)
    });
    let text = |bytes: &[u8]| Text::decode("in.tsv", bytes, Default::default());
    let tsv = |bytes: &[u8]| {
        let mut out = Vec::new();
        let warnings = Dump::new(DumpFormat::Tsv).write_from(Feed::parse(&SCHEME, &text(bytes)?)?.reader()?, &mut out);
        Ok::<_, schemetool::Error>((out, warnings.unwrap()))
    };
    match tsv(bytes) {
        Ok((dumped, warnings)) => assert!(!warnings.is_empty() || tsv(&dumped).unwrap().0 == dumped),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
    let mut file = Vec::new();
    let imported =
        import_table(&SCHEME, &("in.tsv", bytes), Default::default(), Output { name: "out.rec", file: &mut file });
    match (imported, Feed::parse(&SCHEME, &text(bytes).unwrap())) {
        (Ok(_), Ok(feed)) => {
            let events = |reader: Result<_, _>| dump(&Dump::default().events(), reader.unwrap());
            assert_eq!(events(EntryReader::from_bytes("out.rec", file)), events(feed.reader()));
        }
        (Err(error), parsed) => assert!(error.to_string().contains("cannot hold") || parsed.err() == Some(error)),
        (Ok(_), Err(error)) => assert!(error.to_string().contains("limited"), "{error}"),
    }
    let replies = text(bytes).and_then(|text| Replies::parse(&SCHEME, &text));
    assert!(replies.err().is_none_or(|error| !error.to_string().is_empty()));
}

/// Each `QScalp` starts a file, so that merges are reached too.
pub fn qscalp(bytes: &[u8]) {
    let mut files = Vec::new();
    let mut rest = bytes;
    while let Some(at) = rest.windows(6).skip(1).position(|word| word == b"QScalp") {
        files.push(("in.qsh", rest.split_off(..=at).unwrap()));
    }
    files.push(("in.qsh", rest));
    let inputs = Vec::from_iter(files.iter().map(|file| file as &dyn Input));
    let mut file = Vec::new();
    let settings = match qscalp::import(&inputs, Output { name: "out.rec", file: &mut file }) {
        Ok(imported) => imported.settings,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let ini = settings.to_ini();
    assert!(settings.compare("exchange.ini", &ini).is_empty());
    assert_eq!(ini.matches(']').count(), 1 + ini.matches("\nmin_step=").count());
    let open = || EntryReader::from_bytes("out.rec", file.clone()).unwrap();
    assert!(Dump::default().write_from(open(), std::io::sink()).unwrap().is_empty());
    let (mut reader, mut last) = (open(), 0);
    while let Some((time, _)) = reader.next_entry().unwrap() {
        assert!(std::mem::replace(&mut last, time) <= time);
    }
}

/// Plays the first moments of an `exchange.ini`. Settings that are refused must say why.
pub fn exchange(bytes: &[u8]) {
    let play = || -> Result<bool, Box<dyn std::error::Error>> {
        let gateway = cgate::Gateway::builder().file("exchange.ini", bytes).virtual_time().open()?;
        let mut client = schemetool_client::Client::<()>::builder().library(&gateway).open()?;
        for name in ["ORDLOG", "AGGR5", "COMMON", "REFDATA"] {
            client.subscribe(&format!("FORTS_{name}_REPL")).open()?.detach();
        }
        Ok(client.poll_until(&mut (), std::time::Duration::from_millis(10), |_| false)?)
    };
    if let Err(fault) = play().map_err(|fault| fault.to_string()) {
        assert!(["exchange.ini", "simulated exchange", "FORTS_"].iter().any(|place| fault.contains(place)), "{fault}");
    }
}
