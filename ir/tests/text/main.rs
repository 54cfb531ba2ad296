//! Tests of the text form and of the verifier.

use bootlift_ir::text::{parse, print_module};
use bootlift_ir::verify_module;

#[test]
fn text_prints_as_it_was_parsed() {
    let text = include_str!("everything.ir");
    let module = parse(text).unwrap_or_else(|error| panic!("{error}"));
    verify_module(&module).unwrap_or_else(|error| panic!("{error}"));
    let lines = |text: &str| {
        let (head, funcs) = text.split_once("\n\n").unwrap();
        let mut lines: Vec<String> = head.lines().map(String::from).collect();
        lines.sort();
        (lines, funcs.to_string())
    };
    assert_eq!(lines(&print_module(&module)), lines(text));
}

fn function(body: &str) -> String {
    format!("func @f(x: i32, p: i64) -> i32 {{\nentry:\n{}\n}}", body.replace("; ", "\n"))
}

#[test]
fn syntax_errors_are_located() {
    for (body, error) in [
        ("y = frob x", "3:5: expected an operation, found `frob`"),
        ("y = add x, z", "3:12: expected a value defined above, found `z`"),
        ("y = add x, 1.5", "3:12: expected an i32 value, found `1.5`"),
        ("x = add x, x", "3:1: `x` is defined twice"),
        ("jump nowhere", "3:6: expected a block, found `nowhere`"),
        ("y = load [$0]", "3:11: expected a slot, found `$0`"),
        ("y = add x, x", "4:1: the block above has no terminator"),
        ("y = tail_call @f(x, p) -> i32", "3:5: a terminator has no result"),
        ("call @g(..., ..., x)", "3:14: expected an i32 value, found `...`"),
        ("return x x", "3:10: expected the end of the line, found `x`"),
    ] {
        assert_eq!(parse(&function(body)).unwrap_err().to_string(), error);
    }
    assert_eq!(parse("func @f() {\n}:").unwrap_err().to_string(), "2:1: expected a label, found `}`");
}

#[test]
fn the_last_lanes_of_an_operation_count() {
    let module = parse(&function("y = splat.i32x4 x; z = vector1.neg.i64x2.f32x4 y; return x")).unwrap();
    assert!(print_module(&module).contains("vector1.neg.f32x4"));
}

#[test]
fn truncated_text_is_refused_or_parsed_without_a_panic() {
    let text = include_str!("everything.ir");
    let refused = (0..text.len()).filter(|&end| parse(&text[..end]).is_err()).count();
    assert!(refused > text.len() * 9 / 10);
}

#[test]
fn verifier_finds_faults() {
    for (body, complaint) in [
        ("y = add x, p; return y", "types do not suit"),
        ("return p", "results differ"),
        ("branch x, a, b; a:; y = add x, 1; jump b; b:; return y", "does not dominate"),
        ("jump a(p); a(y: i32):; return y", "arguments differ"),
        ("jump entry", "leads to the entry"),
        ("branch x, a; a:; return x", "number of edges"),
        ("switch x, a, [1]; a:; return x", "number of edges"),
        ("y = load.heap [x]; return y", "only the functions of an instance"),
        ("y = load [x]; return y", "address has the wrong type"),
        ("y = load.u32 [p]; return y", "not narrower"),
        ("y = call @g() -> i32, i32; z = add y, 1; w = result y, 1; return w", "right behind"),
        ("y = call @g() -> i32; w = result y, 1; return w", "no such result"),
    ] {
        let error = verify_module(&parse(&function(body)).unwrap()).unwrap_err();
        assert!(error.lines().next().unwrap().contains(complaint), "{body}: {error}");
    }
}
