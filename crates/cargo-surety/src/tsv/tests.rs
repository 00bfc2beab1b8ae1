use super::*;

const LAYOUT: Layout = Layout { required: &["id", "name"], unheaded: &[] };
const HEADER: &str = "id\tname\tstate\tnotes\n";

fn table(bytes: impl AsRef<[u8]>) -> Table {
    Table::parse(Path::new("t.tsv"), bytes.as_ref(), &LAYOUT).unwrap()
}

/// Each row as `line:id|name|state|notes`.
fn rows(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let show = |row: Row| format!("{}:{}", row.line(), ["id", "name", "state", "notes"].map(|c| row.get(c)).join("|"));
    table(bytes).rows().map(show).collect()
}

#[test]
fn a_spreadsheets_quotes_marks_and_empty_rows_are_read() {
    let saved = "\u{feff}\"id\"\t\"Name\"\tstate\tnotes\r\n\t\t\t\r\n1\t\"a \"\"b\"\"\"\tok\t\"two\r\nlines\"\r\n\r\n2\tc\t\"x\ty\"\t\r\n";
    assert_eq!(rows(saved), ["3:1|a \"b\"|ok|two\r\nlines", "6:2|c|x\ty|"]);
    assert_eq!(rows("Title\r\rname;id\ra;\"1;\"\r# gone\rname;id\rb;2"), ["4:1;|a||", "7:2|b||"]);
}

#[test]
fn stray_quote_marks_swallow_nothing() {
    let body = "1\ta\tok\t\"opens\n2\tb\tok\tplain\n3\tc\tok\tcloses 5\"\n4\t\"d\tok\"\tx\n5\te\t\"so\" called\t\"\n6\tf\tok\t\"\n";
    let expected = [
        "2:1|a|ok|\"opens",
        "3:2|b|ok|plain",
        "4:3|c|ok|closes 5\"",
        "5:4|\"d|ok\"|x",
        "6:5|e|\"so\" called|\"",
        "7:6|f|ok|\"",
    ];
    assert_eq!(rows(format!("{HEADER}{body}")), expected);
}

#[test]
fn a_row_above_the_header_is_not_a_title() {
    assert_eq!(rows(format!("1\ta\tok\t\n{HEADER}2\tb\n")), ["1:1|a|ok|", "3:2|b||"]);
}

#[test]
fn an_edit_changes_no_other_byte_in_any_encoding() {
    let text = |state: &str| format!("id\tname\tstate\r\n\r\n1\t\"é—\"\t{state}\t\n2\t 5\" \told");
    use Encoding::*;
    for encoding in [Utf8, MarkedUtf8, Utf16Little, Utf16Big, Windows1252] {
        for (old, new) in [("old", "a \"b\""), ("\"old\"", "\"a \"\"b\"\"\"")] {
            let table = table(encoding.encode(&text(old)));
            let first = table.rows().next().unwrap();
            assert_eq!(first.get("name"), "é—");
            assert_eq!(table.edited(vec![first.set("state", "a \"b\"").unwrap()]), encoding.encode(&text(new)));
        }
    }
    let every_byte: Vec<u8> = (1..=255).collect();
    let (encoding, text) = Encoding::decode(&every_byte).unwrap();
    assert_eq!(encoding.encode(&text), every_byte);
}

#[test]
fn new_cells_read_back_and_are_no_formulas() {
    let written = line(&["\"1", "=cmd()", "a\tb\n", "5\""]);
    assert_eq!(written, "\"\"\"1\"\t =cmd()\ta\\tb\\n\t5\"\n");
    assert_eq!(rows(format!("{HEADER}{written}")), ["2:\"1|=cmd()|a\\tb\\n|5\""]);
    let table = table("name\tid\r\na\t1");
    assert_eq!(table.edited(vec![table.append(&[vec![("id", "2"), ("name", "b")]])]), b"name\tid\r\na\t1\r\nb\t2\r\n");
}

#[test]
fn what_is_no_table_is_refused() {
    let error = |bytes: &[u8]| format!("{:#}", Table::parse(Path::new("t.tsv"), bytes, &LAYOUT).err().unwrap());
    assert_eq!(error(b"1\ta\n"), "t.tsv has no header line with the columns id, name");
    assert_eq!(error(b"id\tname\tid\n"), "t.tsv:1: two columns are called `id`");
    assert!(error(b"PK\x03\x04\0\0").contains("not text"));
}

#[test]
fn tags_are_found_in_prose() {
    let notes = "slow; ledger=31,33. See my_ledger=9 (ledger=40) fails-on=\"a b\"";
    assert_eq!(tags(notes, "ledger"), ["31,33", "40"]);
    assert_eq!(tags(notes, "fails-on"), ["a b"]);
}

#[test]
fn numbers_are_read_as_spreadsheets_show_them() {
    assert_eq!(["1500.5", "1500,5", "1,500.5", "1.500,5", "1 500,5", "1.5005E+03"].map(number), [Some(1500.5); 6]);
    assert_eq!(["", "NaN", "inf", "n/a"].map(number), [None; 4]);
    assert_eq!(["31000", "31,000", "31.000", "31\u{a0}000", "31000.0", "3.1E+04"].map(id), ["31000"; 6]);
    assert_eq!(["", "007", "1e3", "4.2", "f.1"].map(id), ["", "007", "1e3", "4.2", "f.1"]);
}
