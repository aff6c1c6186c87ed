//! The kinds and sources of the recording crate's errors.

use std::error::Error as _;
use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::time::UNIX_EPOCH;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::RowAccessor;
use schemetool::{Live, Until};
use schemetool_recording::file::EntryReader;
use schemetool_recording::{Dump, DumpFormat, Error, ErrorKind, Event, Reader, Store, Writer};

use crate::exports::Tape;
use crate::support::{Work, one_table, parse, project_file};

mod stream {
    schemetool_macros::scheme!("tests/fixtures/client/stream.ini");
}

const DAY: &str = "tests/fixtures/released/e926abe/stored/feeds/DAY.rec";

fn cause(error: &Error) -> Option<io::ErrorKind> {
    Some(error.source()?.downcast_ref::<io::Error>()?.kind())
}

#[test]
fn each_bad_file_has_its_kind() {
    let day = std::fs::read(project_file(DAY)).unwrap();
    let flipped = |at: usize| [&day[..at], &[day[at] ^ 2], &day[at + 1..]].concat();
    let scheme = parse(one_table("field=v,i4")).remove(0);
    let work = Work::new();
    let path = work.path("x.rec");
    let write = || Writer::open(&path, UNIX_EPOCH, &scheme);

    let missing = Reader::open(&path).unwrap_err();
    assert_eq!((missing.kind(), cause(&missing)), (ErrorKind::NotFound, Some(io::ErrorKind::NotFound)));
    for (at, kind) in [(0, ErrorKind::NotARecording), (12, ErrorKind::UnsupportedVersion), (40, ErrorKind::Damaged)] {
        work.write("x.rec", flipped(at));
        for error in [Dump::default().write(&path, io::sink()).unwrap_err(), write().unwrap_err()] {
            assert_eq!((error.kind(), cause(&error)), (kind, None));
        }
    }
    assert_eq!(Store::open(work.path("")).unwrap_err().kind(), ErrorKind::NotARecording);
    work.write("x.rec", &day);
    assert_eq!(write().unwrap_err().kind(), ErrorKind::OtherStream);
    let _store = Store::open(&path).unwrap();
    assert_eq!([Store::open(&path).unwrap_err().kind(), write().unwrap_err().kind()], [ErrorKind::Locked; 2]);
}

#[test]
fn a_missing_table_is_not_a_missing_field() {
    let open = || Reader::open(project_file(DAY)).unwrap();
    assert_eq!(open().rows::<stream::A>().next().unwrap().unwrap_err().kind(), ErrorKind::Layout);
    let mut reader = open();
    loop {
        if let (_, Event::Row(row)) = reader.next_event().unwrap().unwrap() {
            break assert_eq!(row.get("nothing").unwrap_err().kind(), ErrorKind::Field);
        }
    }
}

#[test]
fn a_full_disk_keeps_its_cause() {
    let error = Dump::default().write(project_file(DAY), SmallDisk(0)).unwrap_err();
    assert_eq!((error.kind(), cause(&error)), (ErrorKind::StorageFull, Some(io::ErrorKind::StorageFull)));
}

#[test]
fn live_record_keeps_the_kind() {
    let work = Work::new();
    let gateway = cgate::Gateway::builder().feeds(project_file("schemes/feeds")).open().unwrap();
    let _store = Store::open(work.path("x.rec")).unwrap();
    let live = Live::new("p2tcp://offline").through(&gateway);
    let recorded = live.record("TRADES", work.path("x.rec"), Until::SnapshotEnds, |_, _| ControlFlow::Continue(()));
    assert_eq!(recorded.unwrap_err().kind(), ErrorKind::Locked);
}

#[test]
fn a_long_run_of_zeros_is_refused_by_its_header() {
    /// Zeros, of which only the first megabyte may be read.
    struct Zeros(io::Cursor<Vec<u8>>);
    impl io::Read for Zeros {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            assert!(self.0.position() < 1 << 20, "it reads at {}", self.0.position());
            self.0.read(buffer)
        }
    }
    impl io::Seek for Zeros {
        fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }
    for dump in [Dump::default(), Dump::default().salvage()] {
        let opened = dump.reader("zeros".into(), Box::new(Zeros(io::Cursor::new(vec![0; 2 << 20]))));
        assert_eq!(opened.err().unwrap().kind(), ErrorKind::NotARecording);
    }
}

/// Takes so many bytes.
struct SmallDisk(usize);

impl io::Write for SmallDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_keeps_its_cause_in_parquet() {
    let dump = Dump::new(DumpFormat::Csv).tables(["deal"]);
    let reader = || EntryReader::open(&project_file(DAY)).unwrap();
    let mut whole = [Vec::new()];
    dump.write_parquet(reader(), &mut whole).unwrap();
    for room in [0, whole[0].len() / 2, whole[0].len() - 1] {
        let error = dump.write_parquet(reader(), &mut [SmallDisk(room)]).unwrap_err();
        assert_eq!((error.kind(), cause(&error)), (ErrorKind::StorageFull, Some(io::ErrorKind::StorageFull)));
    }
}

#[test]
fn row_groups_keep_their_order_and_a_full_disk_stops_them() {
    const ROWS: i64 = 1200;
    let tape = Tape::new(&one_table("field=n,i8\nfield=wide,b60000"));
    let work = (0..ROWS).fold(tape, |tape, number| tape.row(&[&number.to_string(), "0x01"])).saved();
    let dump = Dump::new(DumpFormat::Csv);
    let reader = || EntryReader::open(&work.path("x.rec")).unwrap();
    dump.write_parquet(reader(), &mut [File::create(work.path("t.parquet")).unwrap()]).unwrap();

    let file = SerializedFileReader::new(File::open(work.path("t.parquet")).unwrap()).unwrap();
    assert_eq!(file.num_row_groups(), 3);
    assert!(file.into_iter().map(|row| row.unwrap().get_long(4).unwrap()).eq(0..ROWS));

    let error = dump.write_parquet(reader(), &mut [SmallDisk(0)]).unwrap_err();
    assert_eq!(cause(&error), Some(io::ErrorKind::StorageFull));
}

/// Windows lets no other program write to the file, and may keep one that is removed until it is closed.
#[cfg(unix)]
mod changed_by_another_program {
    use std::fs;
    use std::path::Path;
    use std::time::Duration;

    use schemetool_client::Client;

    use super::*;
    use crate::scenario::SCHEME;

    /// What is done to the file, the error's kind and words, and what must be at the path in the end.
    type Change = (fn(&Path), ErrorKind, &'static str, Option<&'static [u8]>);

    const CHANGES: [Change; 4] = [
        (|path| fs::remove_file(path).unwrap(), ErrorKind::NotFound, "was removed", None),
        (|path| fs::write(path, "").unwrap(), ErrorKind::Changed, "was cut", Some(b"")),
        (|path| fs::write(path, "sch").unwrap(), ErrorKind::Changed, "to 3 bytes", Some(b"sch")),
        (replace, ErrorKind::Changed, "was replaced", Some(b"other")),
    ];

    fn replace(path: &Path) {
        fs::write(path.with_extension("new"), "other").unwrap();
        fs::rename(path.with_extension("new"), path).unwrap();
    }

    #[track_caller]
    fn assert_noticed(error: &Error, path: &Path, (_, kind, words, left): Change) {
        assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
        assert_eq!(fs::read(path).ok().as_deref(), left);
    }

    fn writer_with_a_row(path: &Path) -> Writer {
        let open = || Writer::open(path, UNIX_EPOCH, &parse(SCHEME)[0]).unwrap();
        open().finish().unwrap();
        let mut writer = open();
        writer.row(UNIX_EPOCH, &stream::A::default()).and(writer.commit(UNIX_EPOCH)).unwrap();
        writer
    }

    #[test]
    fn a_writer_fails() {
        for change in CHANGES {
            let work = Work::new();
            let path = work.path("x.rec");
            let writer = writer_with_a_row(&path);
            change.0(&path);
            assert_noticed(&writer.finish().unwrap_err(), &path, change);
        }
    }

    #[test]
    fn a_file_that_is_only_renamed_is_written_on() {
        let work = Work::new();
        let writer = writer_with_a_row(&work.path("x.rec"));
        fs::rename(work.path("x.rec"), work.path("y.rec")).unwrap();
        writer.finish().unwrap();
        assert_eq!(Reader::open(work.path("y.rec")).unwrap().rows::<stream::A>().count(), 1);

        let writer = writer_with_a_row(&work.path("x.rec"));
        fs::rename(work.path("x.rec"), work.path("y.rec")).unwrap();
        work.write("x.rec", "");
        assert_eq!(writer.finish().unwrap_err().kind(), ErrorKind::Changed);
    }

    #[test]
    fn live_record_fails_midway_though_the_stream_is_idle() {
        for change in CHANGES {
            let work = Work::new();
            let path = work.path("x.rec");
            let gateway = cgate::Gateway::builder().file("S.ini", SCHEME).file("S.tsv", "TOPIC\na\n").open().unwrap();
            let mut pending = Some(change.0);
            let progress = |_: &_, _| {
                let has_row = || Reader::open(&path).is_ok_and(|reader| reader.rows::<stream::A>().count() == 1);
                if let Some(apply) = pending.take_if(|_| has_row()) {
                    apply(&path);
                }
                ControlFlow::Continue(())
            };
            let recorded = Live::new("p2tcp://offline").through(&gateway).record("S", &path, Until::Stopped, progress);
            assert_noticed(&recorded.unwrap_err(), &path, change);
        }
    }

    #[test]
    fn a_store_fails_at_the_next_commit() {
        for change in CHANGES {
            let work = Work::new();
            let path = work.path("x.rec");
            let feed = "TOPIC\tTIME\n[online]\na\t2024-03-01T10:00:00\na\t2024-03-01T10:00:01\n";
            let gateway = cgate::Gateway::builder().file("S.ini", SCHEME).file("S.tsv", feed).open().unwrap();
            let mut client = Client::<u32>::builder().library(&gateway).open().unwrap();
            let changed = path.clone();
            let subscription = client.subscribe("S").store(Store::open(&path).unwrap());
            let subscription = subscription.on_commit(move |commits| {
                *commits += 1;
                change.0(&changed);
                // A burst of commits shares one look at the file's name.
                std::thread::sleep(Duration::from_millis(1));
                Ok(())
            });
            let _subscription = subscription.open().unwrap();
            let mut commits = 0;
            let error = client.poll_until(&mut commits, Duration::from_secs(60), |&commits| commits > 1).unwrap_err();
            drop(client);
            assert_eq!(commits, 1);
            assert_noticed(error.source().unwrap().downcast_ref().unwrap(), &path, change);
        }
    }
}
