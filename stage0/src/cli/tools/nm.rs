//! `nm`: lists the symbols of ELF files, and of those in archives.

use std::io::Write;

use elf::Listed;

use super::switches::{Line, Switch};
use crate::cli::output;
use crate::driver::load::archive::Contents;
use crate::driver::messages::{say, warning_line};
use crate::host::{self, Host};

pub const USAGE: &str = "nm [OPTIONS] [FILE...]";
pub const SWITCHES: &[Switch] = &[
    ("a", "debug-syms", "", "list those of sources and sections too"),
    ("D", "dynamic", "", "list the symbols that the loader sees"),
    ("g", "extern-only", "", "leave out local symbols"),
    ("u", "undefined-only", "", "list only undefined symbols"),
    ("U", "defined-only", "", "list only defined symbols"),
    ("W", "no-weak", "", "leave out weak symbols"),
    ("nv", "numeric-sort", "", "sort by address"),
    ("", "size-sort", "", "sort by size, and list only what has one"),
    ("p", "no-sort", "", "keep the file's order"),
    ("r", "reverse-sort", "", "sort the other way"),
    ("Ao", "print-file-name", "", "start each line with the file's name"),
    ("S", "print-size", "", "print sizes too"),
    ("f", "format", "FORMAT", "bsd (the default), posix or just-symbols"),
    ("B", "bsd", "", ""),
    ("P", "portability", "", "--format=posix"),
    ("j", "just-symbols", "", "--format=just-symbols"),
    ("t", "radix", "RADIX", "d, o or x (the default)"),
    ("", "without-symbol-versions", "", "print bare names"),
    ("", "with-symbol-versions", "", ""),
    ("", "no-demangle", "", ""),
    ("", "quiet", "", "say nothing of a file without symbols"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Bsd,
    Posix,
    Names,
}

type Filter = fn(&Listed) -> bool;

pub struct Lister<'a> {
    line: &'a Line,
    format: Format,
    radix: &'a str,
}

impl<'a> Lister<'a> {
    pub fn new(line: &'a Line) -> Result<Lister<'a>, String> {
        let mut format = Format::Bsd;
        for (name, value) in &line.switches {
            format = match (*name, value.as_str()) {
                ("bsd", _) | ("format", "bsd" | "BSD") => Format::Bsd,
                ("portability", _) | ("format", "posix" | "POSIX") => Format::Posix,
                ("just-symbols", _) | ("format", "just-symbols") => Format::Names,
                ("format", _) => {
                    return Err(format!("'--format={value}': expected bsd, posix or just-symbols"));
                }
                _ => format,
            };
        }
        match line.last("radix").unwrap_or("x") {
            radix @ ("d" | "o" | "x") => Ok(Lister { line, format, radix }),
            radix => Err(format!("'--radix={radix}': expected d, o or x")),
        }
    }

    pub fn list(&self, path: &str, host: &dyn Host) -> Result<(), String> {
        let bytes = host.read(path).map_err(|error| host::cannot_read(path, &error))?;
        let mut text = Vec::new();
        if elf::is_archive(&bytes) {
            if self.line.operands.len() > 1 && self.format == Format::Bsd && !self.line.has("print-file-name")
            {
                text.extend(format!("\n{path}:\n").bytes());
            }
            let contents = Contents::read(path, &bytes, host)?;
            for member in &contents.members {
                self.list_file(path, Some(&member.name), &member.bytes, &mut text, host)?;
            }
        } else {
            self.list_file(path, None, &bytes, &mut text, host)?;
        }
        output::print(host, &text)
    }

    fn list_file(
        &self,
        path: &str,
        member: Option<&str>,
        bytes: &[u8],
        text: &mut Vec<u8>,
        host: &dyn Host,
    ) -> Result<(), String> {
        let name = member.map_or(path.into(), |member| format!("{path}({member})"));
        if member.is_some() && !elf::is_elf(bytes) {
            say(host, &warning_line(&format!("{name}: not an ELF file")));
            return Ok(());
        }
        let symbols =
            elf::list_symbols(&name, bytes, self.line.has("dynamic")).map_err(|error| error.to_string())?;
        if symbols.is_empty() && !self.line.has("quiet") {
            say(host, &warning_line(&format!("{name}: no symbols")));
        }
        let (heading, prefix) = self.labels(path, member);
        text.extend(heading.bytes());
        for symbol in self.choose(symbols) {
            text.extend(prefix.bytes());
            self.print(&symbol, text);
        }
        Ok(())
    }

    /// What comes before a file's symbols, and before each of them.
    fn labels(&self, path: &str, member: Option<&str>) -> (String, String) {
        let posix_name = member.map_or(path.into(), |member| format!("{path}[{member}]"));
        let has_heading = member.is_some() || self.line.operands.len() > 1;
        match (self.format, self.line.has("print-file-name")) {
            (Format::Bsd, true) => {
                (String::new(), [path].into_iter().chain(member).map(|it| format!("{it}:")).collect())
            }
            (Format::Posix, true) => (String::new(), format!("{posix_name}: ")),
            (Format::Bsd, false) if has_heading => {
                (format!("\n{}:\n", member.unwrap_or(path)), String::new())
            }
            (Format::Posix, false) if has_heading => (format!("{posix_name}:\n"), String::new()),
            _ => Default::default(),
        }
    }

    fn choose<'s>(&self, mut symbols: Vec<Listed<'s>>) -> Vec<Listed<'s>> {
        let has = |name| self.line.has(name);
        let filters: [(bool, Filter); 6] = [
            (!has("debug-syms"), |symbol| !symbol.is_for_tools),
            (has("extern-only"), |symbol| !symbol.is_local),
            (has("undefined-only"), |symbol| symbol.value.is_none()),
            (has("defined-only"), |symbol| symbol.value.is_some()),
            (has("no-weak"), |symbol| !"vVwW".contains(symbol.class)),
            (has("size-sort"), |symbol| symbol.value.is_some() && symbol.size > 0),
        ];
        filters.into_iter().filter(|(is_on, _)| *is_on).for_each(|(_, keeps)| symbols.retain(keeps));
        if has("no-sort") {
            return symbols;
        }
        let (by_size, by_value, is_reversed) = (has("size-sort"), has("numeric-sort"), has("reverse-sort"));
        let key =
            |it: &Listed<'s>| (if by_size { Some(it.size) } else { it.value.filter(|_| by_value) }, it.name);
        symbols.sort_by(|a, b| if is_reversed { key(b).cmp(&key(a)) } else { key(a).cmp(&key(b)) });
        symbols
    }

    fn print(&self, symbol: &Listed, text: &mut Vec<u8>) {
        let version = if self.line.has("without-symbol-versions") { &[] } else { &symbol.version[..] };
        let (class, has_size) = (symbol.class, symbol.size > 0);
        let (before, after) = match (self.format, symbol.value) {
            (Format::Names, _) => Default::default(),
            (Format::Posix, None) => (String::new(), format!(" {class}         ")),
            (Format::Posix, Some(value)) => {
                let size = if has_size { self.number(symbol.size, 0) } else { String::new() };
                (String::new(), format!(" {class} {} {size}", self.number(value, 0)))
            }
            (Format::Bsd, None) => (format!("{:16} {class} ", ""), String::new()),
            (Format::Bsd, Some(value)) => {
                let numbers: &[u64] = match (self.line.has("print-size"), self.line.has("size-sort")) {
                    (true, _) if has_size => &[value, symbol.size],
                    (false, true) => &[symbol.size],
                    _ => &[value],
                };
                let numbers: String = numbers.iter().map(|&number| self.number(number, 16) + " ").collect();
                (format!("{numbers}{class} "), String::new())
            }
        };
        let name = String::from_utf8_lossy(&[symbol.name, version].concat()).into_owned();
        let _ = writeln!(text, "{before}{}{after}", c_front::diagnostic::printable(&name));
    }

    fn number(&self, number: u64, width: usize) -> String {
        match self.radix {
            "d" => format!("{number:0width$}"),
            "o" => format!("{number:0width$o}"),
            _ => format!("{number:0width$x}"),
        }
    }
}
