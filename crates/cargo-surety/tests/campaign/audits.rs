//! The audits of completeness and of vendored C.

use crate::support::Sandbox;
use crate::{columns, write_table};

#[test]
fn the_ledger_is_held_against_a_list_of_functions() {
    let sandbox = Sandbox::new();
    write_table(&sandbox, "list.txt", &["1|abs|a.rs", "2|abs|b.rs", "3|neg"]);
    sandbox.surety(&["ledger", "audit", "list.txt"]).exits(2).complains(&["there is no ledger"]);
    sandbox.surety(&["ledger", "audit", "list.txt", "--add"]).exits(0).prints(&["3 added"]);
    let rows = columns(&sandbox, "LEDGER.tsv", &["oid", "name", "source_file", "status"]);
    assert_eq!(rows, ["1 abs a.rs untriaged", "2 abs b.rs untriaged", "3 neg  untriaged"]);
    sandbox.surety(&["ledger", "audit", "list.txt"]).exits(0);

    write_table(&sandbox, "list.txt", &["name|oid", "abs|1", "minus|3", "new|4"]);
    let lines = ["list.txt:4: new (4)", "LEDGER.tsv:3: abs (2)", "neg (3) is listed as minus"];
    sandbox.surety(&["ledger", "audit", "list.txt"]).exits(1).prints(&lines);
    sandbox.write("list.txt", "# Overloads are listed once each.\r\nneg\r\nabs\r\nabs\r\nabs\r\n");
    sandbox
        .surety(&["ledger", "audit", "list.txt"])
        .exits(1)
        .prints(&["list.txt:5: abs", "1 missing, 0 not in the list"]);
    sandbox.write("list.txt", "\n");
    sandbox.surety(&["ledger", "audit", "list.txt"]).exits(2).complains(&["lists no function"]);
}

const UPSTREAM: &str =
    "#include <stdint.h>\n\nint one(void)\n{\n\treturn 1;\n}\n\nint two(int x)\n{\n\treturn x > 2;\n}\n";

#[test]
fn each_changed_line_of_vendored_c_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("upstream/src/num.c", UPSTREAM);
    sandbox.write("upstream/other/num.c", "int other;\n");
    let audit =
        |flags: &[&str]| sandbox.surety(&[&["ledger", "vendored", ".", "--upstream", "upstream"], flags].concat());
    sandbox.write("family/num.c", UPSTREAM.replace('\n', "\r\n"));
    audit(&[]).exits(0).prints(&["1 file: 1 as upstream"]);

    sandbox.write("family/num.c", UPSTREAM.replace("> 2", ">= 2"));
    let change = "family/num.c differs from upstream/src/num.c\n    10 -\treturn x > 2;\n    10 +\treturn x >= 2;\n\n";
    audit(&[]).exits(1).prints(&[change, "1 changed in 2 lines"]);

    sandbox.write("family/num.c", "/* An excerpt. */\nint two(int x)\n{\n\treturn x > 2;\n}\n");
    audit(&[]).exits(1).prints(&["3 -int one(void)"]);
    audit(&["--excerpts"]).exits(0);

    sandbox.write("family/num.c", UPSTREAM);
    sandbox.write("family/shim.c", "#define x 3\nint pg_two(int x)\n{\n\treturn x > 2;\n}\n");
    let changes =
        ["family/shim.c has no upstream\n     1 +#define x 3", "     8 -int two(int x)\n     2 +int pg_two(int x)\n\n"];
    audit(&["--prefix", "pg_"]).exits(1).prints(&changes);
    sandbox
        .surety(&["ledger", "vendored", "family", "--upstream", "family"])
        .exits(2)
        .complains(&["both vendored and upstream"]);
}
