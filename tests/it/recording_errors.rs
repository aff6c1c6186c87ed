//! The kinds and sources of the recording crate's errors.

use std::error::Error as _;
use std::io;
use std::ops::ControlFlow;
use std::time::UNIX_EPOCH;

use schemetool::{Live, Until};
use schemetool_recording::file::EntryReader;
use schemetool_recording::{Dump, DumpFormat, Error, ErrorKind, Event, Reader, Store, Writer};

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
