//! Inputs shaped like the exchange's largest file, and the same tables for the peers.

use schemetool::{FieldType, Scheme, SchemeFile, Selection, Table};

/// A seeded generator (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) % limit
    }

    fn pick(&mut self, words: &'static str) -> &'static str {
        words.split(' ').nth(self.below(words.split(' ').count() as u64) as usize).unwrap()
    }
}

/// In about the proportions of real files.
const TYPES: &str = "i8 i8 i4 i4 i4 i4 i4 i1 i1 d16.5 d16.5 d16.2 d26.2 t t c7 c7 c25 c20 c255";
const WORDS: &str = "price amount code client order deal sess isin buy sell limit money fee rate date base";

fn table_section(scheme: &str, table: &str, fields: usize, random: &mut Random) -> String {
    let own = (3..fields)
        .map(|at| format!("field={}_{}{at},{}\n", random.pick(WORDS), random.pick(WORDS), random.pick(TYPES)));
    let own = own.collect::<String>();
    let indices = format!("index=IDX_{table}_ID,UNIQUE,replID\nindex=IDX_{table}_REV,UNIQUE,replRev\n");
    format!("[table:{scheme}:{table}]\nfield=replID,i8\nfield=replRev,i8\nfield=replAct,i8\n{own}{indices}\n")
}

/// 25 schemes, 100 tables and 1,450 fields, times `scale`.
pub fn release(scale: usize) -> String {
    let mut random = Random(1);
    let scheme = |at: usize| {
        let tables = [("events", 7), ("orders", 12), ("deals", 14), ("contents", 25)];
        let listing: String = tables.iter().map(|(table, _)| format!("table={table}\n")).collect();
        let sections: String = tables
            .iter()
            .map(|&(table, fields)| table_section(&format!("Stream{at}"), table, fields, &mut random))
            .collect();
        format!("; Поток {at}\n[dbscheme:Stream{at}]\n{listing}\n{sections}")
    };
    (0..25 * scale).map(scheme).collect()
}

pub fn wide_table(fields: usize) -> String {
    "[dbscheme:Wide]\ntable=wide\n".to_owned() + &table_section("Wide", "wide", fields, &mut Random(2))
}

/// Misspelt types, keys and index fields, and tables with no section.
pub fn faults(count: usize) -> String {
    let listing: String = (0..count / 4).map(|at| format!("table=absent{at}\n")).collect();
    let lines: String = (0..count / 4)
        .map(|at| format!("field=good{at},i4\nfield=bad{at},int4\nfeild=x,i4\nindex=i,god{at}\n"))
        .collect();
    format!("[dbscheme:Faulty]\ntable=t\n{listing}[table:Faulty:t]\n{lines}")
}

/// The next release: some fields are renamed, and some retyped.
pub fn changed(ini: &str) -> String {
    ini.replace("field=price_", "field=public_price_").replace(",d16.2", ",d26.2")
}

pub fn schemes(ini: &[u8]) -> Vec<Scheme> {
    SchemeFile::from_bytes("input", ini).unwrap().select(&Selection::new().all_schemes()).unwrap().schemes
}

/// The same tables as FlatBuffers structs.
pub fn flatbuffers(schemes: &[Scheme]) -> String {
    let field = |field: &schemetool::Field| match field.field_type() {
        FieldType::Signed(size) => format!("  {}:int{};\n", field.name(), size * 8),
        FieldType::Unsigned(size) => format!("  {}:uint{};\n", field.name(), size * 8),
        FieldType::Float => format!("  {}:double;\n", field.name()),
        _ => format!("  {}:[ubyte:{}];\n", field.name(), field.size()),
    };
    let table =
        |table: &Table| format!("struct T{} {{\n{}}}\n", table.name(), table.fields().map(field).collect::<String>());
    schemes
        .iter()
        .map(|scheme| format!("namespace {};\n{}", scheme.name(), scheme.tables().map(table).collect::<String>()))
        .collect()
}

/// The same tables as Protocol Buffers messages.
pub fn protobuf(scheme: &Scheme) -> String {
    let field = |(number, field): (u32, &schemetool::Field)| {
        format!(
            "  {} {} = {number};\n",
            if matches!(field.field_type(), FieldType::Signed(_)) { "int64" } else { "bytes" },
            field.name()
        )
    };
    let table = |table: &Table| {
        format!("message {} {{\n{}}}\n", table.name(), (1..).zip(table.fields()).map(field).collect::<String>())
    };
    format!("syntax = \"proto3\";\npackage records;\n{}", scheme.tables().map(table).collect::<String>())
}
