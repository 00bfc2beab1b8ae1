//! A table's cells lie in order within its text, and saving it unchanged gives the same bytes.

#![no_main]
#![allow(dead_code)]

#[path = "../../crates/cargo-surety/src/tsv/encoding.rs"]
mod encoding;
#[path = "../../crates/cargo-surety/src/tsv/records.rs"]
mod records;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok((encoding, text)) = encoding::Encoding::decode(bytes) else { return };
    assert_eq!(encoding.encode(&text), bytes);
    for (delimiter, width) in [('\t', 0), ('\t', 3), (',', 2), (';', 8)] {
        let mut end = 0;
        for cell in (records::Syntax { delimiter, width }).records(&text).flat_map(|record| record.cells) {
            let is_separator = |character| [delimiter, '\r', '\n'].contains(&character);
            assert!(text[end..cell.span.start].chars().all(is_separator), "text between cells is lost");
            assert!(cell.is_quoted || text[cell.span.clone()] == cell.text);
            end = cell.span.end;
        }
    }
});
