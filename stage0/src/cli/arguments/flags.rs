//! gcc's families of flags: `-f`, `-W` and what is passed to its other programs.
//!
//! A flag is accepted if it is honoured, or if ignoring it cannot change what a correct program does
//! and loses no protection. Anything else is refused by name.

use ir::Protector;

use super::linker;
use super::parser::{Applied, Parser, listed, set};
use crate::options::Options;

/// `-fNAME` and `-fno-NAME` that only tune optimization, debugging or messages, or allow what is never done.
/// A star matches any ending.
const HARMLESS: &str = "\
    addrsig aggressive-loop-optimizations align-jumps* align-labels* align-loops* allow-store-data-races \
    ansi-escape-codes asm asynchronous-unwind-tables auto-inc-dec branch-count-reg caller-saves caret-diagnostics \
    code-hoisting combine-stack-adjustments compare-elim conserve-stack cprop-registers crash-diagnostics* \
    crossjumping cse-* cx-limited-range data-sections dce debug-default-version=* debug-info-for-profiling \
    debug-macro debug-types-section defer-pop delete-null-pointer-checks devirtualize* diagnostics-absolute-paths \
    diagnostics-column-* diagnostics-escape-format=* diagnostics-fixit-info diagnostics-format=clang \
    diagnostics-format=text diagnostics-minimum-margin-width=* diagnostics-path-format=* diagnostics-plain-output \
    diagnostics-show-* diagnostics-urls* direct-access-external-data dse dwarf2-cfi-asm early-inlining \
    eliminate-unused-* exceptions excess-precision=fast excess-precision=standard \
    expensive-optimizations extended-identifiers fat-lto-objects finite-loops finite-math-only forward-propagate \
    fp-contract=* fp-int-builtin-inexact function-sections gcse* gnu-unique graphite* guess-branch-probability \
    hoist-adjacent-loads ident if-conversion* indirect-inlining inline-* integrated-as integrated-cc1 ipa-* ira-* \
    isolate-erroneous-paths-* ivopts jump-tables limit-debug-info loop-* lra-remat lto* macro-backtrace-limit=* \
    math-errno merge-* message-length=* modulo-sched* move-loop-* omit-frame-pointer optimize-strlen \
    partial-inlining pch-* peel-loops peephole* plt predictive-commoning prefetch-loop-arrays random-seed=* \
    reciprocal-math record-command-line record-gcc-switches ree rename-registers reorder-* rerun-cse-after-loop \
    rtti sched* section-anchors sel-sched* show-column show-source-location shrink-wrap* signed-zeros spell-checking \
    split-dwarf-inlining split-ivs-in-unroller split-loops split-lto-unit split-machine-functions split-paths \
    split-wide-types* ssa-* standalone-debug store-merging strength-reduce strict-enums tabstop=* thread-jumps \
    toplevel-reorder tracer track-macro-expansion* tree-* unit-at-a-time unroll-* unswitch-loops unwind-tables \
    use-ld=* use-linker-plugin var-tracking* variable-expansion-in-unroller vect-* verbose-asm \
    version-loops-for-strides visibility-inlines-hidden web whole-program working-directory";

/// Flags that ask for what bootlift does anyway.
const ALREADY_SO: &str = "\
    no-non-call-exceptions no-instrument-functions no-gnu-tm no-pcc-struct-return no-sanitize* no-short-enums no-short-wchar no-trapv no-pack-struct no-ms-extensions \
    no-openmp no-profile-* no-signaling-nans no-float-store no-unsigned-bitfields no-semantic-interposition \
    no-split-stack dollars-in-identifiers signed-bitfields input-charset=UTF-8 input-charset=utf-8 \
    exec-charset=UTF-8 stack-check no-stack-check stack-clash-protection no-stack-clash-protection \
    zero-initialized-in-bss";

/// What `-falign-functions` means without a number.
const USUAL_ALIGNMENT: u32 = 16;
const MAX_ALIGNMENT: u32 = 1 << 16;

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
        "rounding-math" => set(&mut options.dialect.rounding_math, on),
        "trapping-math" => set(&mut options.dialect.trapping_math, on),
        "optimize-sibling-calls" => set(&mut options.dialect.no_tail_calls, !on),
        "inline" => set(&mut options.dialect.no_inlining, !on),
        "align-functions" => {
            set(&mut options.dialect.function_alignment, if on { USUAL_ALIGNMENT } else { 0 })
        }
        "strict-flex-arrays" => set(&mut options.dialect.flexible_array_level, if on { 3 } else { 0 }),
        "vectorize" | "tree-loop-vectorize" => set(&mut options.vectorizing.loops, on),
        "slp-vectorize" | "tree-slp-vectorize" => set(&mut options.vectorizing.straight_code, on),
        "tree-vectorize" => {
            (options.vectorizing.loops, options.vectorizing.straight_code) = (on, on);
            Ok(())
        }
        "fast-math" | "associative-math" | "unsafe-math-optimizations" => {
            set(&mut options.vectorizing.reorders_floats, on)
        }
        "cf-protection" => set(&mut options.dialect.marks_branches, on),
        _ if let Some(level) = name.strip_prefix("stack-protector") => {
            set(&mut options.dialect.protector, if on { protector(level)? } else { Protector::None })
        }
        _ if listed(HARMLESS, name) || listed(ALREADY_SO, flag) => Ok(()),
        _ => flag
            .split_once('=')
            .map_or(accept_if(false), |(name, value)| feature_with_value(parser, name, value)),
    }
}

fn feature_with_value(parser: &mut Parser, name: &str, value: &str) -> Applied {
    let Options { c, dialect, no_stack_reuse, .. } = &mut parser.command.options;
    match (name, value) {
        ("diagnostics-color", _) => color(parser, value),
        ("max-errors" | "error-limit", _) => {
            set(&mut c.diagnostics.error_limit, Some(value.parse().map_err(|_| "expected a number")?))
        }
        ("align-functions", _) => set(&mut dialect.function_alignment, alignment(value)?),
        ("strict-flex-arrays", "0" | "1" | "2" | "3") => {
            set(&mut dialect.flexible_array_level, value.as_bytes()[0] - b'0')
        }
        // Code that marks its branches suits a shadow stack too.
        ("cf-protection", "full" | "branch" | "return" | "none") => {
            set(&mut dialect.marks_branches, value != "none")
        }
        ("stack-reuse", "all" | "named_vars" | "none") => set(no_stack_reuse, value != "all"),
        ("debug-prefix-map" | "macro-prefix-map" | "file-prefix-map", _) => {
            let (old, new) = value.rsplit_once('=').ok_or("expected OLD=NEW")?;
            let maps = [
                ("macro-prefix-map", &mut dialect.debug_prefixes),
                ("debug-prefix-map", &mut c.macro_prefixes),
            ];
            for (_, map) in maps.into_iter().filter(|(unless, _)| *unless != name) {
                map.0.push((old.into(), new.into()));
            }
            Ok(())
        }
        _ => accept_if(false),
    }
}

fn protector(level: &str) -> Result<Protector, String> {
    match level {
        "" => Ok(Protector::Buffers),
        "-strong" => Ok(Protector::Strong),
        "-all" => Ok(Protector::All),
        // The attribute `stack_protect` counts at any level.
        "-explicit" => Ok(Protector::None),
        _ => Err("not supported".into()),
    }
}

/// `N`, or gcc's `N:M...`, whose other numbers only let it align less.
fn alignment(value: &str) -> Result<u32, String> {
    let bytes = value
        .split(':')
        .next()
        .and_then(|first| first.parse::<u32>().ok())
        .filter(|&bytes| bytes <= MAX_ALIGNMENT);
    bytes.map(u32::next_power_of_two).ok_or_else(|| format!("expected a number up to {MAX_ALIGNMENT}"))
}

/// `-gWORD`. Some only say how debug information is to look, if there is any.
pub fn debug(parser: &mut Parser, word: &str) -> Applied {
    let styles = "no-* record-gcc-switches column-info strict-dwarf pubnames gnu-pubnames dwarf32";
    let requests = " 1 2 3 gdb* dwarf dwarf-* lldb full line-tables-only";
    match word {
        "z" => linker::compression(&mut parser.command.options.linking.flags, "zlib"),
        _ if let Some(style) = word.strip_prefix("z=") => {
            linker::compression(&mut parser.command.options.linking.flags, style)
        }
        "0" | "gdb0" => set(&mut parser.command.options.debug, false),
        _ if listed(requests, word) => set(&mut parser.command.options.debug, true),
        _ => accept_if(listed(styles, word)),
    }
}

pub fn color(parser: &mut Parser, when: &str) -> Applied {
    match when {
        "auto" => set(&mut parser.color, None),
        "always" | "never" => set(&mut parser.color, Some(when == "always")),
        _ => Err("expected auto, always or never".into()),
    }
}

pub fn warning(parser: &mut Parser, flag: &str) -> Applied {
    parser.command.options.c.diagnostics.apply(flag);
    Ok(())
}

pub fn pedantic(parser: &mut Parser, as_errors: bool) -> Applied {
    parser.command.options.c.diagnostics.be_pedantic(as_errors);
    Ok(())
}

/// `-Wp,A,B` is `A B`, except that there `-MD` and `-MMD` take the file's name.
pub fn preprocessor(parser: &mut Parser, flags: &str) -> Applied {
    flags.rsplit(',').try_for_each(|flag| for_preprocessor(parser, flag))
}

/// `-Xpreprocessor A`. If `A` takes a value, that follows in a pair of its own.
pub fn preprocessor_word(parser: &mut Parser, word: &str) -> Applied {
    let has_value =
        matches!(&parser.rest[..], [.., next, again] if again == "-Xpreprocessor" && !next.starts_with('-'));
    parser.rest.pop_if(|_| has_value);
    for_preprocessor(parser, word)
}

fn for_preprocessor(parser: &mut Parser, flag: &str) -> Applied {
    parser.rest.extend(matches!(flag, "-MD" | "-MMD").then(|| "-MF".into()));
    parser.rest.push(flag.into());
    Ok(())
}
