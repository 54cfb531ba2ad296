//! The flags of GNU ld, as `ld` is given them or as `-Wl,` passes them on.
//!
//! Names here have no dashes, since a linker takes one or two.

use elf::{BuildId, Compression, Definition, Flags};
use ir::Target;

use super::parser::{Applied, Parser, add, listed, number, set};
use crate::options::{Language, Libc, Linking, Query, Role, Symbolic, Wrap};

/// Flags that ask for what the linker does anyway, allow what it never does, or only tune its speed, its checks
/// and its messages. A star matches any ending.
const HARMLESS: &str = "\
    ( ) EL X allow-shlib-undefined check-sections color-diagnostics* cref d dc demangle* \
    discard-locals discard-none dp end-group error-unresolved-symbols fix-cortex-a53-835769 fix-cortex-a53-843419* g \
    ld-generated-unwind-info map-whole-files no-add-needed no-allow-multiple-definition \
    no-allow-shlib-undefined no-check-sections no-color-diagnostics no-copy-dt-needed-entries no-demangle \
    no-eh-frame-hdr no-fix-cortex-a53-* no-keep-memory no-ld-generated-unwind-info no-omagic no-print-* no-relax \
    no-rosegment no-threads no-undefined-version no-warn* no-warnings print-gc-sections print-memory-usage Qy \
    reduce-memory-overheads relax rosegment sort-common* start-group stats t threads* trace undefined-version verbose* \
    warn-*";

/// The same, with a value. The libraries that a library needs are never read, and no object is left to a plug-in.
const HARMLESS_WITH_VALUE: &str = "\
    O error-limit hash-size icf max-cache-size pack-dyn-relocs plugin plugin-opt rpath-link sort-section \
    spare-dynamic-tags thread-count trace-symbol y";

const WITH_VALUE: &str = "\
    I L Map R T Ttext-segment b compress-debug-sections defsym dynamic-linker dynamic-list e entry exclude-libs \
    export-dynamic-symbol export-dynamic-symbol-list fini format h hash-style image-base init l library library-path \
    m o output require-defined rpath script soname sysroot target u undefined unresolved-symbols version-script wrap z";

const HARMLESS_KEYWORDS: &str = "\
    cet-report=* combreloc common common-page-size=* ibtplt keep-text-section-prefix nocombreloc nocommon \
    noextern-protected-data nokeep-text-section-prefix nopack-relative-relocs nostart-stop-gc notext nounique-symbol \
    pack-relative-relocs start-stop-gc start-stop-visibility=hidden start-stop-visibility=protected text textoff";

const MIN_PAGE_SIZE: u64 = 4096;

pub fn libc(parser: &mut Parser, name: &str) -> Applied {
    match name {
        "bundled" => set(&mut parser.linker.libc, Some(Libc::Bundled)),
        "system" => set(&mut parser.linker.libc, Some(Libc::System)),
        _ => Err("expected bundled or system".into()),
    }
}

pub fn words(parser: &mut Parser, words: &str) -> Applied {
    words.split(',').filter(|text| !text.is_empty()).try_for_each(|text| word(parser, text))
}

pub fn word(parser: &mut Parser, word: &str) -> Applied {
    if let Some(name) = parser.linker.waiting.take() {
        return with_value(parser, name, word);
    } else if let Some(path) = word.strip_prefix('@') {
        return add(&mut parser.linker.response_files, path);
    }
    let Some(flag) = word.strip_prefix("--").or(word.strip_prefix('-')) else {
        parser.input(word, Some(Language::Linkable));
        return Ok(());
    };
    let known =
        |name: &str| WITH_VALUE.split(' ').chain(HARMLESS_WITH_VALUE.split(' ')).find(|&it| it == name);
    if let Some(name) = known(flag) {
        return set(&mut parser.linker.waiting, Some(name));
    } else if let Some((name, value)) =
        flag.split_once('=').filter(|(name, _)| name.len() > 1 && known(name).is_some())
    {
        return with_value(parser, name, value);
    }
    match (alone(parser, flag), flag.split_at_checked(1)) {
        (Some(applied), _) => applied,
        // Other systems' linkers have long flags that start so.
        (None, Some(("o", _))) if parser.command.role != Role::Ld => Err("not supported".into()),
        (None, Some((letter, value))) if !word.starts_with("--") && known(letter).is_some() => {
            with_value(parser, letter, value)
        }
        _ => Err("not supported".into()),
    }
}

/// Applies a flag that has no value, if it is one.
fn alone(parser: &mut Parser, flag: &str) -> Option<Applied> {
    let (options, state) = (&mut parser.command.options, &mut parser.linker);
    let (linking, is_on) = (&mut options.linking, !flag.starts_with("no-"));
    let flags = &mut linking.flags;
    Some(match flag {
        "version" => set(&mut parser.command.query, Some(Query::LinkerVersion)),
        "help" => set(&mut parser.command.query, Some(Query::LinkerHelp)),
        "v" | "V" => set(&mut state.wants_version, true),
        "shared" | "Bshareable" => set(&mut parser.shared, true),
        "r" | "i" | "relocatable" => set(&mut parser.relocatable, true),
        "pie" | "pic-executable" | "no-pie" => pie(parser, is_on),
        "no-dynamic-linker" => set(&mut flags.has_no_interpreter, true),
        "nostdlib" => set(&mut linking.no_system_folders, true),
        "fatal-warnings" | "no-fatal-warnings" => set(&mut linking.fatal_warnings, is_on),
        "M" | "print-map" => map(linking, "-"),

        "build-id" => set(&mut state.build_id, Some(Some(BuildId::Hash(20)))),
        _ if let Some(style) = flag.strip_prefix("build-id=") => {
            build_id(style).map(|id| state.build_id = Some(id))
        }
        "S" | "strip-debug" => set(&mut flags.strips_debug, true),
        "s" | "strip-all" => set(&mut options.strip, true),
        "x" | "discard-all" => set(&mut flags.strips_locals, true),
        "gc-sections" | "no-gc-sections" => set(&mut state.keeps_unused, Some(!is_on)),
        "eh-frame-hdr" => set(&mut flags.unwind_tables, true),

        "E" | "export-dynamic" | "no-export-dynamic" => set(&mut linking.exports_all, is_on),
        "no-undefined" => set(&mut linking.no_undefined, true),
        "allow-multiple-definition" => set(&mut flags.allows_duplicates, true),
        "warn-unresolved-symbols" => set(&mut flags.allows_undefined, true),
        "Bsymbolic" => set(&mut linking.symbolic, Symbolic::All),
        "Bsymbolic-functions" => set(&mut linking.symbolic, Symbolic::Functions),
        "Bno-symbolic" => set(&mut linking.symbolic, Symbolic::None),
        "enable-new-dtags" => set(&mut linking.inherits_run_paths, false),
        "disable-new-dtags" => set(&mut linking.inherits_run_paths, true),

        "as-needed" | "no-as-needed" => set(&mut state.mode.as_needed, is_on),
        "whole-archive" | "no-whole-archive" => set(&mut state.mode.whole_archive, is_on),
        "Bstatic" | "static" | "dn" | "non_shared" => set(&mut state.mode.static_only, true),
        "Bdynamic" | "dy" | "call_shared" => set(&mut state.mode.static_only, false),
        "push-state" => add(&mut state.saved_modes, state.mode),
        "pop-state" => {
            state.saved_modes.pop().map(|mode| state.mode = mode).ok_or("no --push-state came before".into())
        }
        _ if listed(HARMLESS, flag) => Ok(()),
        _ => return None,
    })
}

pub fn with_value(parser: &mut Parser, name: &str, value: &str) -> Applied {
    let options = &mut parser.command.options;
    let linking = &mut options.linking;
    let flags = &mut linking.flags;
    match (name, value) {
        ("z", _) => keyword(parser, value),
        ("o" | "output", _) => set(&mut parser.command.output, Some(value.into())),
        ("Map", _) => map(linking, value),
        ("m", "elf_x86_64") => emulate(parser, Target::X86_64Linux),
        ("m", "aarch64linux" | "aarch64elf") => emulate(parser, Target::Aarch64Linux),
        ("m", _) => Err("expected elf_x86_64 or aarch64linux".into()),
        ("target", _) => set(&mut parser.target, Some(value.into())),
        ("T" | "script", _) => Err("a script that places sections is not supported".into()),
        ("Ttext-segment" | "image-base", _) => {
            let digits =
                if name == "image-base" || value.starts_with("0x") { value } else { &format!("0x{value}") };
            set(&mut flags.base, Some(number(digits)?))
        }
        ("compress-debug-sections", _) => compression(flags, value),

        ("l" | "library", _) => {
            parser.input(value, Some(Language::Library));
            Ok(())
        }
        ("L" | "library-path", _) => add(&mut options.library_dirs, value),
        ("sysroot", _) => set(&mut linking.sysroot, Some(value.into())),
        ("b" | "format", "binary") => set(&mut parser.linker.mode.is_binary, true),
        ("b" | "format", "default" | "elf" | "elf64-x86-64" | "elf64-littleaarch64") => {
            set(&mut parser.linker.mode.is_binary, false)
        }
        ("b" | "format", _) => Err("expected binary or default".into()),

        ("e" | "entry", _) => set(&mut flags.entry, Some(symbol(value)?)),
        ("init", _) => set(&mut flags.hooks[0], Some(symbol(value)?)),
        ("fini", _) => set(&mut flags.hooks[1], Some(symbol(value)?)),
        ("u" | "undefined", _) => add(&mut flags.kept, symbol(value)?),
        ("require-defined", _) => add(&mut flags.kept, symbol(value)?).and(add(&mut flags.required, value)),
        ("wrap", _) => add(&mut linking.wraps, Wrap::new(&symbol(value)?)),
        ("defsym", _) => {
            let definition = value.split_once('=').and_then(|(name, value)| Definition::parse(name, value));
            add(&mut flags.definitions, definition.ok_or(Definition::FORMS)?)
        }
        ("unresolved-symbols", "ignore-all" | "ignore-in-object-files") => {
            set(&mut flags.allows_undefined, true)
        }
        ("unresolved-symbols", "report-all" | "ignore-in-shared-libs") => {
            set(&mut flags.allows_undefined, false).and(set(&mut linking.no_undefined, true))
        }
        ("unresolved-symbols", _) => {
            Err("expected report-all, ignore-all, ignore-in-object-files or ignore-in-shared-libs".into())
        }

        ("version-script", _) => add(&mut linking.version_scripts, value),
        ("dynamic-list", _) => {
            add(&mut linking.dynamic_lists, value).and(set(&mut linking.symbolic, Symbolic::All))
        }
        ("export-dynamic-symbol-list", _) => add(&mut linking.dynamic_lists, value),
        ("export-dynamic-symbol", _) => add(&mut linking.listed_symbols, value),
        ("exclude-libs", _) => {
            value.split([',', ':']).try_for_each(|name| add(&mut linking.excluded_libraries, name))
        }

        ("dynamic-linker" | "I", _) => set(&mut linking.interpreter, Some(value.into())),
        ("rpath", _) => add(&mut linking.run_paths, value),
        ("R", _) => add(&mut parser.linker.folders_or_files, value).and(add(&mut linking.run_paths, value)),
        ("soname" | "h", _) => set(&mut linking.soname, Some(value.into())),
        ("hash-style", "gnu" | "sysv" | "both") => set(&mut flags.has_sysv_hash, value != "gnu"),
        ("hash-style", _) => Err("expected gnu, sysv or both".into()),
        _ => Ok(()),
    }
}

/// `-z WORD`
fn keyword(parser: &mut Parser, word: &str) -> Applied {
    let linking = &mut parser.command.options.linking;
    let flags = &mut linking.flags;
    match word.split_once('=').unwrap_or((word, "")) {
        ("lazy" | "now", "") => set(&mut parser.linker.binds_lazily, Some(word == "lazy")),
        ("relro" | "norelro", "") => set(&mut flags.stays_writable, word == "norelro"),
        ("separate-code" | "noseparate-code", "") => set(&mut flags.separates_code, word == "separate-code"),
        ("execstack" | "noexecstack", "") => set(&mut flags.executable_stack, Some(word == "execstack")),
        ("stack-size", bytes) => set(&mut flags.stack_size, number(bytes)?),
        ("max-page-size", bytes) => match number(bytes)? {
            size @ MIN_PAGE_SIZE..=link::MAX_ALIGN if size.is_power_of_two() => {
                set(&mut flags.page_size, Some(size))
            }
            _ => Err(format!("expected a power of two from {MIN_PAGE_SIZE} to {}", link::MAX_ALIGN)),
        },
        ("origin", "") => set(&mut flags.needs_origin, true),
        ("defs" | "undefs", "") => set(&mut linking.no_undefined, word == "defs"),
        ("muldefs", "") => set(&mut flags.allows_duplicates, true),
        ("nodelete", "") => set(&mut linking.stays_loaded, true),
        ("ibt" | "shstk", "") => {
            flags.claimed_checks |= if word == "ibt" { 1 } else { 2 };
            Ok(())
        }
        _ if let Some(bit) = Flags::loader_request(word) => {
            flags.loader_requests |= bit;
            Ok(())
        }
        _ if listed(HARMLESS_KEYWORDS, word) => Ok(()),
        _ => Err("not supported".into()),
    }
}

pub fn pie(parser: &mut Parser, wanted: bool) -> Applied {
    parser.command.options.linking.wants_pie = wanted;
    set(&mut parser.command.options.linking.fixed_address, !wanted)
}

pub fn compression(flags: &mut Flags, style: &str) -> Applied {
    match style {
        "none" => set(&mut flags.compression, None),
        "zlib" | "zlib-gabi" | "zlib-gnu" => set(&mut flags.compression, Some(Compression::Zlib)),
        "zstd" => set(&mut flags.compression, Some(Compression::Zstd)),
        _ => Err("expected none, zlib or zstd".into()),
    }
}

fn emulate(parser: &mut Parser, target: Target) -> Applied {
    parser.target.get_or_insert(target.to_string());
    Ok(())
}

fn map(linking: &mut Linking, path: &str) -> Applied {
    linking.flags.wants_map = true;
    set(&mut linking.map_path, Some(path.into()))
}

/// A dash shows an option that only starts with the same letter, such as `-emit-relocs`.
fn symbol(name: &str) -> Result<String, String> {
    if name.is_empty() || name.contains('-') { Err("not supported".into()) } else { Ok(name.into()) }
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

/// Settles the flags whose defaults are GNU's for `cc` and `ld`. The libc must be settled.
pub fn finish(parser: &mut Parser) {
    let (state, role, linking) =
        (&mut parser.linker, parser.command.role, &mut parser.command.options.linking);
    let is_gnu = role != Role::Bootlift && linking.libc == Libc::System;
    linking.flags.keeps_unused = state.keeps_unused.unwrap_or(is_gnu);
    linking.flags.binds_lazily = state.binds_lazily.unwrap_or(is_gnu);
    linking.flags.build_id =
        state.build_id.take().unwrap_or((is_gnu && role == Role::Cc).then_some(BuildId::Hash(20)));
    linking.fixed_address |= role == Role::Ld && !linking.wants_pie;
}

/// What `ld --help` prints. libtool looks for the targets, and for the flags that it wants.
pub fn help() -> String {
    format!(
        "Usage: ld [OPTIONS] FILE...\n{}ld: supported targets: elf64-x86-64 elf64-littleaarch64 binary\n\
         ld: supported emulations: elf_x86_64 aarch64linux\n",
        include_str!("linker_help.txt")
    )
}
