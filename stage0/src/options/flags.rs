//! gcc's families of flags: `-f`, `-m`, `-W` and what is passed to its other programs.
//!
//! A flag is accepted if it is honoured, or if ignoring it cannot change what a correct program does.
//! Anything else is refused by name.

use c_front::diagnostic::Treatment;

use super::parse::Parser;
use super::table::{Applied, set};

/// `-fNAME` and `-fno-NAME` that only tune optimization, hardening, debugging or messages.
/// A star matches any ending.
const HARMLESS: &str = "\
    aggressive-loop-optimizations align-* asm associative-math asynchronous-unwind-tables \
    caller-saves cf-protection* code-hoisting crossjumping data-sections \
    debug-prefix-map=* debug-types-section defer-pop delete-null-pointer-checks diagnostics-* \
    dollars-in-identifiers dwarf2-cfi-asm eliminate-unused-* error-limit=* excess-precision=* \
    expensive-optimizations fast-math fat-lto-objects finite-math-only fp-contract=* function-sections gcse* \
    ident if-conversion* inline* ipa-* jump-tables lto* math-errno max-errors=* merge-* \
    message-length=* omit-frame-pointer optimize-* peel-loops peephole* plt prefetch-loop-arrays \
    random-seed=* reciprocal-math rename-registers reorder-* schedule-* semantic-interposition show-column \
    signed-zeros slp-vectorize split-* stack-check stack-clash-protection stack-protector* \
    strength-reduce strict-flex-arrays* toplevel-reorder tracer \
    track-macro-expansion* trapping-math tree-* unit-at-a-time unroll-* unsafe-math-optimizations \
    unswitch-loops unwind-tables use-ld=* use-linker-plugin var-tracking* vect-* vectorize verbose-asm \
    web whole-program working-directory zero-initialized-in-bss";

/// Flags that ask for what bootlift does anyway.
const ALREADY_SO: &str = "\
    no-exceptions no-sanitize* no-short-enums no-short-wchar no-trapv no-pack-struct no-ms-extensions \
    no-openmp no-profile-* no-rounding-math no-signaling-nans no-float-store no-unsigned-bitfields \
    signed-bitfields input-charset=UTF-8 input-charset=utf-8 exec-charset=UTF-8";

const HARMLESS_MACHINE_FLAGS: &str = "\
    64 tune=* sse sse2 sse3 ssse3 sse4 sse4.1 sse4.2 popcnt fpmath=sse red-zone cmodel=small no-avx* \
    omit-leaf-frame-pointer no-omit-leaf-frame-pointer \
    abi=lp64 little-endian cpu=* outline-atomics no-outline-atomics branch-protection=none";

pub fn listed(list: &str, name: &str) -> bool {
    list.split(' ')
        .any(|entry| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start)))
}

fn accept_if(harmless: bool) -> Applied {
    if harmless { Ok(()) } else { Err("not supported".into()) }
}

pub fn feature(parser: &mut Parser, flag: &str) -> Applied {
    let (name, on) = flag.strip_prefix("no-").map_or((flag, true), |name| (name, false));
    let options = &mut parser.command.options;
    match name {
        "pic" | "PIC" | "pie" | "PIE" => set(&mut options.position_independent, on),
        "tls-model=initial-exec" | "tls-model=local-exec" => set(&mut options.static_tls, true),
        "tls-model=global-dynamic" | "tls-model=local-dynamic" => set(&mut options.static_tls, false),
        "signed-char" => set(&mut options.c.signed_char, Some(on)),
        "unsigned-char" => set(&mut options.c.signed_char, Some(!on)),
        "wrapv" => set(&mut options.dialect.wrapv, on),
        "strict-overflow" => set(&mut options.dialect.wrapv, !on),
        "strict-aliasing" => set(&mut options.no_strict_aliasing, !on),
        "builtin" => set(&mut options.dialect.no_builtins, !on),
        "common" => set(&mut options.dialect.common, on),
        "gnu89-inline" => set(&mut options.dialect.gnu89_inline, on),
        "freestanding" => set(&mut options.freestanding, on),
        "hosted" => set(&mut options.freestanding, !on),
        "visibility=default" => set(&mut options.dialect.hidden, false),
        "visibility=hidden" | "visibility=internal" => set(&mut options.dialect.hidden, true),
        _ if flag.starts_with("no-builtin-") => set(&mut options.dialect.no_builtins, true),
        "diagnostics-color" | "color-diagnostics" => set(&mut parser.color, Some(on)),
        _ => match flag.strip_prefix("diagnostics-color=") {
            Some(when) => color(parser, when),
            None => accept_if(listed(HARMLESS, name) || listed(ALREADY_SO, flag)),
        },
    }
}

pub fn color(parser: &mut Parser, when: &str) -> Applied {
    match when {
        "auto" => set(&mut parser.color, None),
        "always" | "never" => set(&mut parser.color, Some(when == "always")),
        _ => Err("expected auto, always or never".into()),
    }
}

pub fn machine(_: &mut Parser, flag: &str) -> Applied {
    accept_if(listed(HARMLESS_MACHINE_FLAGS, flag))
}

pub fn warning(parser: &mut Parser, flag: &str) -> Applied {
    parser.command.options.dialect.all_warnings |= matches!(flag, "all" | "extra");
    parser.command.options.dialect.more_warnings.push(flag.trim_start_matches("error=").into());
    let options = &mut parser.command.options.c.diagnostics;
    let prefixes = [("error=", Treatment::Error), ("no-error=", Treatment::Warn), ("no-", Treatment::Ignore)];
    if matches!(flag, "error" | "no-error") {
        return set(&mut options.warnings_are_errors, flag == "error");
    }
    match prefixes.iter().find_map(|&(prefix, treatment)| Some((flag.strip_prefix(prefix)?, treatment))) {
        Some((name, treatment)) => options.overrides.push((name.into(), treatment)),
        None => options.overrides.retain(|(name, treatment)| name != flag || *treatment != Treatment::Ignore),
    }
    Ok(())
}

/// `-Wp,A,B` is `A B`, except that there `-MD` and `-MMD` take the file's name.
pub fn preprocessor(parser: &mut Parser, flags: &str) -> Applied {
    for flag in flags.rsplit(',') {
        parser.rest.extend(matches!(flag, "-MD" | "-MMD").then(|| "-MF".into()));
        parser.rest.push(flag.into());
    }
    Ok(())
}
