//! `__attribute__((...))` and `[[...]]`.
//!
//! An attribute is obeyed, or is known to change nothing that a program can see, or is refused by name.

use super::{Parsed, Parser};
use crate::check::Meaning;
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Name};
use crate::tree::{Flags, GlobalId};
use crate::types::{Ty, VECTOR_BYTES};

const MAX_ALIGNMENT: u32 = 1 << 28;
/// What `aligned` without a number means.
const BIGGEST_ALIGNMENT: u32 = 16;

/// Promises and hints that the compiler makes no use of, and exemptions from what it does not do.
const HARMLESS: &str = "access alloc_align artificial assume_aligned cdecl const counted_by designated_init \
    fallthrough flatten gcc_struct hot leaf malloc no_icf no_instrument_function no_profile_instrument_function \
    no_sanitize no_sanitize_address no_sanitize_thread no_sanitize_undefined no_split_stack noclone nonnull \
    nonstring noplt nothrow pure reproducible returns_nonnull sentinel sysv_abi unsequenced warning";
/// These change a layout, a convention or a symbol, or promise a protection.
const REFUSED: &str = "aarch64_vector_pcs address_space copy export_name ext_vector_type function_return \
    hardbool ifunc import_module import_name indirect_branch interrupt ms_abi ms_hook_prologue ms_struct \
    musttail no_caller_saved_registers noinit overloadable patchable_function_entry persistent preserve_all \
    preserve_most preserve_none regcall scalar_storage_order selectany strub symver target_clones vectorcall \
    weakref zero_call_used_regs";

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub flags: Flags,
    /// Zero unless one is asked for.
    pub align: u32,
    /// The size in bytes that `mode` asks for, or zero.
    pub mode: u8,
    pub is_vector: bool,
    pub cleanup: Option<GlobalId>,
    pub alias: Option<Name>,
    pub section: Option<Name>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub format: Option<PrintFormat>,
    pub format_argument: Option<u8>,
    pub allocation: [Option<u8>; 2],
    /// The text of `error`.
    pub objection: Option<Name>,
}

/// Which argument is a `printf` format, and which is the first that it prints. Both count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrintFormat {
    pub format: u8,
    pub first: u8,
}

enum Attribute {
    Flag(Flags),
    Aligned,
    Alias,
    Cleanup,
    Constructor,
    Destructor,
    AllocSize,
    Error,
    Format,
    FormatArgument,
    Target,
    TlsModel,
    MayAlias,
    Mode,
    Optimize,
    Section,
    VectorSize,
    Visibility,
    Refused,
}

fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

fn lookup(name: &str) -> Option<Attribute> {
    Some(match without_underscores(name) {
        "aligned" => Attribute::Aligned,
        "alias" => Attribute::Alias,
        "cleanup" => Attribute::Cleanup,
        "constructor" => Attribute::Constructor,
        "destructor" => Attribute::Destructor,
        "alloc_size" => Attribute::AllocSize,
        "error" => Attribute::Error,
        "format" => Attribute::Format,
        "format_arg" => Attribute::FormatArgument,
        "target" => Attribute::Target,
        "tls_model" => Attribute::TlsModel,
        "may_alias" => Attribute::MayAlias,
        "mode" => Attribute::Mode,
        "optimize" => Attribute::Optimize,
        "section" => Attribute::Section,
        "vector_size" => Attribute::VectorSize,
        "visibility" => Attribute::Visibility,
        "always_inline" => Attribute::Flag(Flags::ALWAYS_INLINE),
        "cold" => Attribute::Flag(Flags::COLD),
        "common" => Attribute::Flag(Flags::COMMON),
        "nocommon" => Attribute::Flag(Flags::NO_COMMON),
        "stack_protect" => Attribute::Flag(Flags::CANARY),
        "no_stack_protector" => Attribute::Flag(Flags::NO_CANARY),
        "force_align_arg_pointer" => Attribute::Flag(Flags::REALIGNS_STACK),
        "unavailable" => Attribute::Flag(Flags::UNAVAILABLE),
        "deprecated" => Attribute::Flag(Flags::DEPRECATED),
        "gnu_inline" => Attribute::Flag(Flags::GNU_INLINE),
        "naked" => Attribute::Flag(Flags::NAKED),
        "noinline" | "noipa" => Attribute::Flag(Flags::NO_INLINE),
        "noreturn" | "_Noreturn" => Attribute::Flag(Flags::NO_RETURN),
        "packed" => Attribute::Flag(Flags::PACKED),
        "returns_twice" => Attribute::Flag(Flags::RETURNS_TWICE),
        "transparent_union" => Attribute::Flag(Flags::TRANSPARENT),
        "unused" | "maybe_unused" => Attribute::Flag(Flags::MAYBE_UNUSED),
        "used" | "retain" | "externally_visible" => Attribute::Flag(Flags::KEEP),
        "warn_unused_result" | "nodiscard" => Attribute::Flag(Flags::MUST_USE),
        "weak" => Attribute::Flag(Flags::WEAK),
        name if HARMLESS.split(' ').any(|harmless| harmless == name) => Attribute::Flag(Flags::NONE),
        name if REFUSED.split(' ').any(|refused| refused == name) => Attribute::Refused,
        _ => return None,
    })
}

/// Whether a feature of `target` forbids registers or instructions that any function may have.
fn is_ban(feature: &str) -> bool {
    matches!(feature, "general-regs-only" | "nofp" | "nosimd" | "no-80387" | "no-popcnt" | "strict-align")
        || feature.starts_with("no-ss")
}

/// Answers `__has_attribute`.
pub fn has_attribute(name: &str) -> bool {
    !matches!(lookup(name), None | Some(Attribute::Refused))
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn at_attributes(&mut self) -> bool {
        match self.token.kind {
            Kind::Keyword(Keyword::Attribute) => true,
            Kind::LBracket => self.peek().kind == Kind::LBracket,
            _ => false,
        }
    }

    /// Adds any attributes that come next to `into`.
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.at_attributes() {
            self.attribute_list(into)?;
        }
        Ok(())
    }

    fn attribute_list(&mut self, into: &mut Attributes) -> Parsed<()> {
        let gnu = self.eat_keyword(Keyword::Attribute);
        let (open, close) = if gnu { (Kind::LParen, Kind::RParen) } else { (Kind::LBracket, Kind::RBracket) };
        if !gnu {
            self.extension(self.token.loc, Since::C23, "attributes in brackets");
        }
        self.expect(open)?;
        self.expect(open)?;
        while !self.at(close) {
            if !self.eat(Kind::Comma) {
                self.attribute(into)?;
            }
        }
        self.advance();
        self.expect(close).map(drop)
    }

    fn word(&mut self) -> Parsed<Name> {
        match self.token.kind {
            Kind::Ident | Kind::Keyword(_) => Ok(self.advance().name),
            _ => Err(self.unexpected("an attribute")),
        }
    }

    fn attribute(&mut self, into: &mut Attributes) -> Parsed<()> {
        let loc = self.token.loc;
        let mut name = self.word()?;
        if self.eat(Kind::Colon) {
            self.expect(Kind::Colon)?;
            name = self.word()?;
        }
        let depth = self.open_parentheses;
        let has_arguments = self.eat(Kind::LParen) && !self.at(Kind::RParen);
        match lookup(&self.pp.names.text(name)) {
            None => {
                self.warn(loc, "attributes", format!("unknown attribute {} is ignored", self.quote(name)))
            }
            Some(Attribute::Refused) => {
                self.error(loc, format!("attribute {} is not supported", self.quote(name)));
            }
            Some(Attribute::Flag(flag)) => into.flags |= flag,
            Some(Attribute::Aligned) if has_arguments => into.align = into.align.max(self.alignment()?),
            Some(Attribute::Aligned) => into.align = into.align.max(BIGGEST_ALIGNMENT),
            Some(Attribute::Constructor) => into.constructor = Some(self.priority(has_arguments)?),
            Some(Attribute::Destructor) => into.destructor = Some(self.priority(has_arguments)?),
            Some(Attribute::Alias) => into.alias = Some(self.string_as_name()?),
            Some(Attribute::Section) if self.types.target.system() == ir::System::Linux => {
                into.section = Some(self.section()?)
            }
            Some(Attribute::Section) => _ = self.error(loc, "attribute 'section' is supported only on Linux"),
            Some(Attribute::Cleanup) => into.cleanup = Some(self.cleanup_function()?),
            Some(Attribute::Format) => into.format = self.format_arguments()?,
            Some(Attribute::FormatArgument) => into.format_argument = self.argument_position()?,
            Some(Attribute::AllocSize) => {
                let first = self.argument_position()?;
                into.allocation =
                    [first, if self.eat(Kind::Comma) { self.argument_position()? } else { None }];
            }
            Some(Attribute::Error) => into.objection = Some(self.string_as_name()?),
            Some(Attribute::Target) => self.target_features(loc)?,
            Some(Attribute::TlsModel) if self.string_text()?.ends_with("-exec") => {
                into.flags |= Flags::STATIC_TLS
            }
            Some(Attribute::TlsModel) => {}
            Some(Attribute::MayAlias) => self.pp.leniency.may_alias = true,
            Some(Attribute::Optimize) => {
                while matches!(self.token.kind, Kind::String | Kind::Number | Kind::Comma) && has_arguments {
                    let token = self.advance();
                    let option = self.pp.names.spelling(token);
                    self.pp.leniency.note_option(option);
                    if let Some(at) = memchr::memmem::find(option, b"stack-protector") {
                        into.flags |=
                            if option[..at].ends_with(b"no-") { Flags::NO_CANARY } else { Flags::CANARY };
                    }
                }
            }
            Some(Attribute::Mode) => into.mode = self.mode()?,
            Some(Attribute::VectorSize) => match self.integer_constant()? {
                bytes if bytes == VECTOR_BYTES.into() => into.is_vector = true,
                bytes => {
                    let message =
                        format!("'vector_size({bytes})' is not supported: a vector has {VECTOR_BYTES} bytes");
                    return self.fail(loc, message);
                }
            },
            Some(Attribute::Visibility) => {
                let hidden = matches!(self.string_text()?.as_str(), "hidden" | "internal");
                into.flags |= if hidden { Flags::HIDDEN } else { Flags::VISIBLE };
            }
        }
        self.skip_parentheses(depth)
    }

    /// The constant in `aligned(...)` or `_Alignas(...)`.
    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let loc = self.token.loc;
        match u32::try_from(self.integer_constant()?) {
            Ok(align) if align == 0 || align.is_power_of_two() && align <= MAX_ALIGNMENT => Ok(align),
            _ => self.fail(loc, format!("an alignment must be a power of two, at most {MAX_ALIGNMENT}")),
        }
    }

    fn section(&mut self) -> Parsed<Name> {
        let (loc, name) = (self.token.loc, self.string_text()?);
        if name.is_empty() || name.contains(|c: char| !c.is_ascii_graphic() || matches!(c, ',' | '"')) {
            return self.fail(loc, "this is not the name of a section");
        }
        Ok(self.pp.names.intern(&name))
    }

    fn priority(&mut self, given: bool) -> Parsed<u16> {
        let loc = self.token.loc;
        let priority = if given { self.integer_constant()? } else { u16::MAX.into() };
        u16::try_from(priority).or_else(|_| self.fail(loc, "a priority must lie between 0 and 65535"))
    }

    fn cleanup_function(&mut self) -> Parsed<GlobalId> {
        let token = self.expect(Kind::Ident)?;
        match self.scopes.ordinary(token.name) {
            Some(Meaning::Global(id)) if self.types.is_function(self.unit[id].ty) => Ok(id),
            _ => {
                self.fail(token.loc, format!("cleanup argument {} is not a function", self.quote(token.name)))
            }
        }
    }

    /// Reads the number of an argument, and counts it from zero.
    fn argument_position(&mut self) -> Parsed<Option<u8>> {
        Ok(u8::try_from(self.integer_constant()?).ok().and_then(|number| number.checked_sub(1)))
    }

    /// Instructions that a function may use need not be used. A ban on those that are in use cannot be kept.
    fn target_features(&mut self, loc: Loc) -> Parsed<()> {
        while self.at(Kind::String) {
            let features = self.string_text()?;
            if let Some(feature) = features.split([',', '+']).find(|feature| is_ban(feature)) {
                return self.fail(loc, format!("the target '{feature}' is not supported"));
            }
            self.eat(Kind::Comma);
        }
        Ok(())
    }

    fn format_arguments(&mut self) -> Parsed<Option<PrintFormat>> {
        let style = self.word()?;
        let mut positions = [None; 2];
        for position in &mut positions {
            self.expect(Kind::Comma)?;
            *position = self.argument_position()?;
        }
        let prints = matches!(without_underscores(&self.pp.names.text(style)), "printf" | "gnu_printf");
        Ok(positions[0]
            .zip(positions[1])
            .filter(|_| prints)
            .map(|(format, first)| PrintFormat { format, first }))
    }

    fn mode(&mut self) -> Parsed<u8> {
        let (loc, name) = (self.token.loc, self.word()?);
        Ok(match without_underscores(&self.pp.names.text(name)) {
            "QI" | "byte" => 1,
            "HI" => 2,
            "SI" => 4,
            "DI" => 8,
            "TI" => 16,
            "word" | "pointer" => self.types.target.pointer().bytes() as u8,
            _ => return self.fail(loc, format!("machine mode {} is not supported", self.quote(name))),
        })
    }

    /// Gives an integer type the size that a `mode` attribute asks for.
    pub(super) fn in_mode(&mut self, ty: Ty, mode: u8, loc: Loc) -> Parsed<Ty> {
        match self.types.integer_of_size(mode.into(), self.types.is_signed(ty)) {
            Some(sized) if self.types.is_integer(ty) => Ok(sized.with(ty.qualifiers())),
            _ => self.fail(loc, format!("attribute 'mode' does not apply to {}", self.spell(ty))),
        }
    }
}
