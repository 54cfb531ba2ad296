//! Makes one line of each of LLVM's optimization remarks, which it writes as YAML.

use c_front::diagnostic::printable;

/// They go where LLVM's warnings go. Its plain form of them would not name the function.
pub const ARGUMENTS: [&str; 2] = [
    "-pass-remarks-output=/dev/stderr",
    "-pass-remarks-filter=^(inline|loop-vectorize|slp-vectorizer|loop-unroll)$",
];

fn unquoted(value: &str) -> String {
    let value = value.trim();
    match value.strip_prefix('\'').and_then(|inner| inner.strip_suffix('\'')) {
        Some(inner) => inner.replace("''", "'"),
        None => value.trim_matches('"').into(),
    }
}

/// `rename` gives the source's name for LLVM's.
pub fn as_lines(yaml: &str, rename: impl Fn(String) -> String) -> String {
    let line = |remark: &str| {
        let (mut pass, mut function, mut message) = (String::new(), String::new(), String::new());
        for (key, value) in remark.lines().filter_map(|line| line.split_once(':')) {
            match key {
                "Pass" => pass = unquoted(value),
                "Function" => function = rename(unquoted(value)),
                "  - Callee" | "  - Caller" => message += &rename(unquoted(value)),
                _ if key.starts_with("  - ") => message += &unquoted(value),
                _ => {}
            }
        }
        printable(&format!("remark: in {function}: {pass}: {message}")) + "\n"
    };
    yaml.split("--- !").skip(1).map(line).collect()
}
