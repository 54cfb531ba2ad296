//! The choice of libc, and the flags that `-Wl,` passes to a linker.

use elf::BuildId;

use super::parser::{Applied, Parser, add, listed, set};
use crate::options::{Libc, Options, Symbolic};

/// Flags that ask for what the linker does anyway, or only tune its speed and messages.
/// Names here have no dashes, since a linker takes one or two. A star matches any ending.
const HARMLESS: &str = "\
    O* v ( ) allow-shlib-undefined start-group end-group fatal-warnings no-relax relax sort-common* \
    undefined-version warn-*";

const HARMLESS_KEYWORDS: &str = "combreloc noexecstack text";

const WITH_VALUE: [&str; 10] =
    ["dynamic-linker", "hash-style", "rpath-link", "rpath", "soname", "version-script", "L", "R", "h", "z"];

pub fn libc(parser: &mut Parser, name: &str) -> Applied {
    match name {
        "bundled" => set(&mut parser.linker.libc, Some(Libc::Bundled)),
        "system" => set(&mut parser.linker.libc, Some(Libc::System)),
        _ => Err("expected bundled or system".into()),
    }
}

pub fn words(parser: &mut Parser, words: &str) -> Applied {
    words.split(',').try_for_each(|text| word(parser, text))
}

pub fn word(parser: &mut Parser, word: &str) -> Applied {
    if let Some(name) = parser.linker.waiting.take() {
        return with_value(parser, name, word);
    }
    let flag = word.strip_prefix("--").or(word.strip_prefix('-')).ok_or("not supported")?;
    if listed(HARMLESS, flag) {
        return Ok(());
    }
    for name in WITH_VALUE {
        match flag.strip_prefix(name) {
            Some("") => return set(&mut parser.linker.waiting, Some(name)),
            Some(value) if name.len() == 1 && name != "h" => return with_value(parser, name, value),
            Some(value) if value.starts_with('=') => return with_value(parser, name, &value[1..]),
            _ => {}
        }
    }
    let (options, state) = (&mut parser.command.options, &mut parser.linker);
    let flags = &mut options.linking.flags;
    if let Some(style) = flag.strip_prefix("build-id=").or((flag == "build-id").then_some("sha1")) {
        return set(&mut flags.build_id, build_id(style)?);
    }
    match flag {
        "S" | "strip-debug" => set(&mut flags.strips_debug, true),
        "gc-sections" | "no-gc-sections" => set(&mut flags.keeps_unused, flag == "no-gc-sections"),
        "eh-frame-hdr" => set(&mut flags.unwind_tables, true),
        "s" | "strip-all" => set(&mut options.strip, true),
        "E" | "export-dynamic" => set(&mut options.linking.exports_all, true),
        "no-export-dynamic" => set(&mut options.linking.exports_all, false),
        "no-undefined" => set(&mut options.linking.no_undefined, true),
        "Bsymbolic" => set(&mut options.linking.symbolic, Symbolic::All),
        "Bsymbolic-functions" => set(&mut options.linking.symbolic, Symbolic::Functions),
        "enable-new-dtags" => set(&mut options.linking.inherits_run_paths, false),
        "disable-new-dtags" => set(&mut options.linking.inherits_run_paths, true),
        "as-needed" | "no-as-needed" => set(&mut state.mode.as_needed, flag == "as-needed"),
        "whole-archive" | "no-whole-archive" => set(&mut state.mode.whole_archive, flag == "whole-archive"),
        "Bstatic" | "static" => set(&mut state.mode.static_only, true),
        "Bdynamic" => set(&mut state.mode.static_only, false),
        "push-state" => add(&mut state.saved_modes, state.mode),
        "pop-state" => set(&mut state.mode, state.saved_modes.pop().ok_or("no --push-state came before")?),
        _ => Err("not supported".into()),
    }
}

/// A style gives only the length, since nothing can check another linker's hash.
fn build_id(style: &str) -> Result<Option<BuildId>, String> {
    let digits = style.strip_prefix("0x").unwrap_or_default().replace(['-', ':'], "");
    let digits: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
    Ok(Some(match (style, digits) {
        ("none", _) => return Ok(None),
        ("sha1" | "tree", _) => BuildId::Hash(20),
        ("md5" | "uuid", _) => BuildId::Hash(16),
        ("fast", _) => BuildId::Hash(8),
        (_, Some(digits)) if !digits.is_empty() && digits.len().is_multiple_of(2) => {
            BuildId::Given(digits.chunks(2).map(|pair| (16 * pair[0] + pair[1]) as u8).collect())
        }
        _ => {
            return Err(
                "expected none, sha1, md5, uuid, fast, tree, or 0x and pairs of hexadecimal digits".into()
            );
        }
    }))
}

fn with_value(parser: &mut Parser, name: &str, value: &str) -> Applied {
    let Options { linking, library_dirs, .. } = &mut parser.command.options;
    match (name, value) {
        ("dynamic-linker", _) => set(&mut linking.interpreter, Some(value.into())),
        ("rpath", _) => add(&mut linking.run_paths, value),
        ("R", _) => add(&mut parser.linker.folders_or_files, value).and(add(&mut linking.run_paths, value)),
        // The libraries that a library needs are never read.
        ("rpath-link", _) => Ok(()),
        ("soname" | "h", _) => set(&mut linking.soname, Some(value.into())),
        ("version-script", _) => add(&mut linking.version_scripts, value),
        ("L", _) => add(library_dirs, value),
        ("hash-style", "gnu" | "sysv" | "both") => set(&mut linking.flags.has_sysv_hash, value != "gnu"),
        ("hash-style", _) => Err("expected gnu, sysv or both".into()),
        (_, "lazy" | "now") => set(&mut linking.flags.binds_lazily, value == "lazy"),
        (_, "relro" | "norelro") => set(&mut linking.flags.stays_writable, value == "norelro"),
        (_, "separate-code" | "noseparate-code") => {
            set(&mut linking.flags.separates_code, value == "separate-code")
        }
        (_, "origin") => set(&mut linking.flags.needs_origin, true),
        (_, "defs" | "undefs") => set(&mut linking.no_undefined, value == "defs"),
        (_, "nodelete") => set(&mut linking.stays_loaded, true),
        _ if listed(HARMLESS_KEYWORDS, value) => Ok(()),
        _ => Err("not supported".into()),
    }
}
