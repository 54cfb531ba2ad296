//! The driver's lines for the terminal, which no name from an input can steer.

use c_front::diagnostic::printable;

use crate::host::{Host, Stream};
use crate::options::Options;

/// There is nowhere to report a failure to report.
pub fn say(host: &dyn Host, text: &str) {
    let _ = host.print(Stream::Stderr, text.as_bytes());
}

/// Whether a step succeeded. If not, this says why.
pub fn report(host: &dyn Host, options: &Options, result: Result<(), String>) -> bool {
    result.map_err(|problem| say(host, &error_lines(&problem, options.c.diagnostics.color))).is_ok()
}

pub fn warning_line(text: &str) -> String {
    format!("warning: {}\n", printable(text))
}

/// Labels each line that is not indented as an error.
pub fn error_lines(text: &str, color: bool) -> String {
    let label = if color { "\x1b[1;91merror\x1b[0m: " } else { "error: " };
    let line =
        |line: &str| format!("{}{}\n", if line.starts_with(' ') { "" } else { label }, printable(line));
    text.lines().map(line).collect()
}

/// The refusal of something that only the whole toolchain has.
pub fn beyond_seed(what: &str) -> String {
    format!("{what} is not supported by the seed; lift bootlift.wasm to get the whole toolchain")
}
