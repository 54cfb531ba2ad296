//! `#pragma` and `_Pragma`. Unknown pragmas are ignored, as the standard says.

use rustc_hash::FxHashMap;

use super::define::Macro;
use super::print::Event;
use super::{Preprocessor, lexer};
use crate::diagnostic::Treatment;
use crate::literal::{self, Number};
use crate::source::Loc;
use crate::token::{Kind, Name, Token};
use crate::warnings;

/// Pragmas that change what a program means, so that ignoring them would compile it wrongly.
const UNSUPPORTED: &[&str] = &[
    "scalar_storage_order",
    "redefine_extname",
    "ms_struct on",
    "options align",
    "align",
    "STDC FENV_ROUND",
    "clang attribute",
    "clang section",
];
/// How the options start that `optimize` cannot turn on: they change a layout or a result, or add a protection.
const UNSUPPORTED_OPTIONS: &[&str] = &[
    "trapv",
    "short-enums",
    "short-wchar",
    "pack-struct",
    "float-store",
    "single-precision-constant",
    "sanitize",
    "harden-",
    "zero-call-used-regs",
    "trivial-auto-var-init",
];
const MAX_SAVED_PACKS: usize = 1024;

#[derive(Default)]
pub struct Pragmas {
    pub pack: u8,
    /// Each `pack(push)`: its label, and the value before it.
    saved_packs: Vec<(Option<Name>, u8)>,
    saved_macros: FxHashMap<Name, Vec<Option<Macro>>>,
    /// Whether each `GCC visibility push` hides.
    visibilities: Vec<bool>,
    /// Each name that may not be used, and from where on.
    pub poisoned: FxHashMap<Name, Loc>,
}

/// The rules that a file asks not to be held to. A request anywhere in it counts for all of it.
#[derive(Clone, Copy, Default)]
pub struct Leniency {
    pub may_alias: bool,
    pub wraps: bool,
    /// Whether the program looks at the floating-point environment: as last said outside all braces, and as
    /// said anywhere within the present function.
    pub strict_floats: bool,
    pub strict_floats_here: bool,
    /// The parser is within braces.
    pub is_in_braces: bool,
}

impl Leniency {
    /// Takes note of an argument of the attribute or the pragma `optimize`, or says why it cannot.
    pub fn note_option(&mut self, spelling: &[u8]) -> Result<(), String> {
        for option in spelling.split(|byte| b"\",() ".contains(byte)) {
            match option.strip_prefix(b"-f").or(option.strip_prefix(b"-")).unwrap_or(option) {
                b"no-strict-aliasing" | b"O0" | b"O1" | b"Og" | b"0" | b"1" => self.may_alias = true,
                b"wrapv" | b"no-strict-overflow" => self.wraps = true,
                b"rounding-math" | b"trapping-math" | b"signaling-nans" => self.strict_floats = true,
                name if UNSUPPORTED_OPTIONS.iter().any(|start| name.starts_with(start.as_bytes())) => {
                    return Err(format!("the option '{}' is not supported", String::from_utf8_lossy(name)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn switch_float_access(&mut self, is_on: bool) {
        if self.is_in_braces {
            self.strict_floats_here |= is_on;
        } else {
            self.strict_floats = is_on;
        }
    }
}

impl Preprocessor<'_> {
    fn choose_options(&mut self, arguments: &[Token]) -> Result<(), String> {
        let options = self.spell(arguments);
        if options.replace("no-stack-protector", "").contains("stack-protector") {
            return Err("a stack protector is not supported here; use the flag or the attribute".into());
        }
        self.leniency.note_option(options.as_bytes())
    }

    pub(super) fn pragma_operator(&mut self, name: Token) {
        let Some(operand) = self.operand_of(name) else { return };
        let [string @ Token { kind: Kind::String, .. }] = self.expand_all(&operand, name.loc)[..] else {
            return self.diagnostics.error(name.loc, "_Pragma takes one string literal");
        };
        let text = destringize(self.names.bytes(string.name));
        let mut tokens = Vec::new();
        let mut position = 0;
        loop {
            let (start, spacing) = lexer::skip_blank(&text, position, false);
            if start == text.len() || text[start..].starts_with(b"/*") {
                return self.pragma(&tokens, name.loc);
            }
            let lexer::Lexeme { kind, flags, name: spelling, end } =
                lexer::token(&text, start, &mut self.names);
            tokens.push(Token { kind, flags: flags.with(spacing), name: spelling, ..name });
            position = end;
        }
    }

    pub(super) fn pragma(&mut self, tokens: &[Token], loc: Loc) {
        let [first, rest @ ..] = tokens else { return };
        let second = rest.first().map_or(&b""[..], |&token| self.names.spelling(token));
        match (self.names.spelling(*first), second) {
            (b"once", _) => return self.include_only_once(),
            (b"push_macro", b"(") => return self.save_or_restore_macro(rest, true),
            (b"pop_macro", b"(") => return self.save_or_restore_macro(rest, false),
            (b"GCC", b"system_header") => return self.become_system_header(),
            (b"GCC", b"error") => self.diagnostics.error(loc, self.spell(&rest[1..])),
            (b"GCC", b"warning") => self.diagnostics.warning(loc, "cpp", self.spell(&rest[1..])),
            // The others matter only to a compile, and not to printing.
            _ if self.events.is_some() => {}
            (b"pack", _) => {
                let tokens = self.expand_all(rest, loc);
                if self.pack(&tokens).is_none() {
                    self.diagnostics.warning(loc, "pragmas", "malformed '#pragma pack' is ignored");
                } else if self.pragmas.saved_packs.len() > MAX_SAVED_PACKS {
                    let message = format!("'#pragma pack' nests deeper than the limit of {MAX_SAVED_PACKS}");
                    self.diagnostics.fatal(loc, message);
                }
            }
            (b"STDC", b"FENV_ACCESS") | (b"fenv_access", _) => {
                let is_on = self.has_word(rest, &["ON", "on"]);
                self.leniency.switch_float_access(is_on);
            }
            (b"float_control", _) | (b"clang", b"fp") if self.has_word(rest, &["except", "exceptions"]) => {
                let is_on = self.has_word(rest, &["on", "strict", "maytrap"]);
                self.leniency.switch_float_access(is_on);
            }
            (b"GCC", b"poison") => self.poison(&rest[1..], loc),
            (b"GCC", b"diagnostic") => self.steer_warnings(&rest[1..]),
            (b"GCC", b"visibility") => {
                match rest.iter().map(|&token| self.names.spelling(token)).collect::<Vec<_>>()[1..] {
                    [b"push", b"(", kind, b")"] => {
                        self.pragmas.visibilities.push(matches!(kind, b"hidden" | b"internal"))
                    }
                    [b"pop"] => _ = self.pragmas.visibilities.pop(),
                    _ => self.diagnostics.warning(
                        loc,
                        "pragmas",
                        "malformed '#pragma GCC visibility' is ignored",
                    ),
                }
            }
            (b"GCC", b"optimize") => {
                self.choose_options(rest).unwrap_or_else(|problem| self.diagnostics.error(loc, problem))
            }
            (b"GCC", b"target") => {
                let (arch, words) = (self.options.target.arch(), self.spell(rest));
                self.extensions
                    .add_target(arch, &words)
                    .unwrap_or_else(|problem| self.diagnostics.error(loc, problem))
            }
            (b"GCC", b"push_options") => self.saved_extensions.push(self.extensions),
            (b"GCC", b"pop_options") => self.extensions = self.saved_extensions.pop().unwrap_or_default(),
            (b"GCC", b"reset_options") => self.extensions = ir::Extensions::default(),
            (b"weak", _) => match rest {
                [Token { kind: Kind::Ident, name, .. }] => self.weak.push((*name, None, loc)),
                [name, equals, target]
                    if [name.kind, equals.kind, target.kind] == [Kind::Ident, Kind::Eq, Kind::Ident] =>
                {
                    self.weak.push((name.name, Some(target.name), loc))
                }
                _ => self.diagnostics.error(loc, "expected 'NAME' or 'NAME = OTHER' after '#pragma weak'"),
            },
            _ if let Some(name) = UNSUPPORTED.iter().find(|name| self.starts_with_words(tokens, name)) => {
                self.diagnostics.error(loc, format!("pragma '{name}' is not supported"));
            }
            _ => {}
        }
        self.record(|this| Event::Pragma(loc, this.spell(tokens)));
    }

    fn has_word(&self, tokens: &[Token], words: &[&str]) -> bool {
        tokens.iter().any(|&token| words.iter().any(|word| self.is_word(token, word)))
    }

    fn starts_with_words(&self, tokens: &[Token], words: &str) -> bool {
        words
            .split(' ')
            .enumerate()
            .all(|(nth, word)| tokens.get(nth).is_some_and(|&token| self.is_word(token, word)))
    }

    fn poison(&mut self, names: &[Token], loc: Loc) {
        for token in names {
            self.macros.set(token.name, None);
            self.pragmas.poisoned.entry(token.name).or_insert(self.sources.outside_macros(loc));
        }
    }

    /// As in gcc, a macro from before the pragma may still use the name.
    #[cold]
    pub(super) fn check_poison(&mut self, token: Token) {
        let is_name = matches!(token.kind, Kind::Ident | Kind::Keyword(_));
        let Some(since) = self.pragmas.poisoned.get(&token.name).filter(|_| is_name) else { return };
        let is_older = |(body, _): (Loc, _)| self.sources.comes_before(body, *since);
        if !self.sources.expansion(token.loc).is_some_and(is_older) {
            self.diagnostics.error(token.loc, format!("{} is poisoned", self.names.describe(token)));
        }
    }

    /// `push`, `pop`, or a treatment and `"-WNAME"`.
    fn steer_warnings(&mut self, tokens: &[Token]) {
        let word = |index: usize| tokens.get(index).map_or(&b""[..], |&token| self.names.spelling(token));
        let overrides = &mut self.diagnostics.by_pragma;
        let treatment = match word(0) {
            b"push" => return overrides.push(),
            b"pop" => return overrides.pop(),
            b"ignored" => Treatment::Ignore,
            b"warning" => Treatment::Warn,
            b"error" => Treatment::Error,
            _ => return,
        };
        if let [b'"', b'-', b'W', name @ .., b'"'] = word(1) {
            let members = warnings::members(&String::from_utf8_lossy(name));
            members.into_iter().for_each(|member| overrides.set(member, treatment));
        }
    }

    /// Whether what is declared here is hidden, if a pragma says.
    pub fn hides_declarations(&self) -> Option<bool> {
        self.pragmas.visibilities.last().copied()
    }

    fn save_or_restore_macro(&mut self, operand: &[Token], save: bool) {
        let Some(name) = self.string_value(*operand.get(1).unwrap_or(&operand[0])) else { return };
        let name = self.names.intern(&name);
        let saved = self.pragmas.saved_macros.entry(name).or_default();
        if save {
            saved.push(self.macros.get(name).copied());
        } else if let Some(definition) = saved.pop() {
            self.macros.set(name, definition);
        }
    }

    /// `(N)`, `()`, `(push [, label] [, N])` or `(pop [, label])`.
    fn pack(&mut self, tokens: &[Token]) -> Option<()> {
        let [Token { kind: Kind::LParen, .. }, inside @ .., Token { kind: Kind::RParen, .. }] = tokens else {
            return None;
        };
        let (mut push, mut pop, mut label, mut value) = (false, false, None, None);
        for &token in inside {
            match token.kind {
                Kind::Comma => {}
                Kind::Ident if self.is_word(token, "push") => push = true,
                Kind::Ident if self.is_word(token, "pop") => pop = true,
                Kind::Ident if push || pop => label = Some(token.name),
                Kind::Number => {
                    match literal::number(self.names.bytes(token.name), self.options.target).ok()? {
                        Number::Integer(integer) if matches!(integer.value, 0 | 1 | 2 | 4 | 8 | 16) => {
                            value = Some(integer.value as u8);
                        }
                        _ => return None,
                    }
                }
                _ => return None,
            }
        }
        let Pragmas { pack, saved_packs, .. } = &mut self.pragmas;
        if push {
            saved_packs.push((label, *pack));
        } else if pop {
            let index = saved_packs.iter().rposition(|&(other, _)| label.is_none() || other == label)?;
            *pack = saved_packs[index].1;
            saved_packs.truncate(index);
        } else {
            *pack = 0;
        }
        *pack = value.unwrap_or(*pack);
        Some(())
    }
}

/// Drops a string literal's prefix and quotes, and the backslash of each `\"` and `\\`.
fn destringize(spelling: &[u8]) -> Vec<u8> {
    let mut bytes =
        spelling[..spelling.len() - 1].iter().copied().skip_while(|&byte| byte != b'"').skip(1).peekable();
    let mut text = Vec::new();
    while let Some(byte) = bytes.next() {
        text.push(bytes.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte));
    }
    text
}
