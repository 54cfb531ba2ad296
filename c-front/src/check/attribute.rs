//! What each attribute means, and which arguments it accepts.
//!
//! An attribute is obeyed, or is known to change nothing that a program can see, or is refused by name.

use super::{Checked, Checker, Meaning, Spelled};
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{Flags, GlobalId};
use crate::types::Ty;

const MAX_ALIGNMENT: u32 = 1 << 28;
/// An operation on a vector is written out for each of its registers or lanes.
const MAX_VECTOR_BYTES: u16 = 4096;
/// What `aligned` without a number means.
pub const BIGGEST_ALIGNMENT: u32 = 16;
/// These change a layout, a convention or a symbol, or promise a protection.
const REFUSED: &str = "aarch64_vector_pcs address_space copy export_name ext_vector_type function_return \
    hardbool import_module import_name indirect_branch interrupt ms_hook_prologue ms_struct \
    musttail no_caller_saved_registers noinit overloadable patchable_function_entry persistent preserve_all \
    preserve_most preserve_none regcall scalar_storage_order selectany strub symver target_clones vectorcall \
    zero_call_used_regs";

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub flags: Flags,
    pub extensions: ir::Extensions,
    /// Zero unless one is asked for.
    pub align: u32,
    /// A type of the machine mode that `mode` asks for.
    pub mode: Option<Ty>,
    /// The size that `vector_size` asks for, or zero.
    pub vector_bytes: u16,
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

pub enum Attribute {
    Flag(Flags),
    Aligned,
    Alias,
    WeakReference,
    Indirect,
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
}

fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

/// Promises and hints that the compiler makes no use of, and exemptions from what it does not do.
#[rustfmt::skip]
fn is_harmless(name: &str) -> bool {
    matches!(
        name,
        "access" | "alloc_align" | "artificial" | "assume_aligned" | "cdecl" | "const" | "counted_by"
        | "designated_init" | "fallthrough" | "flatten" | "gcc_struct" | "hot" | "leaf" | "malloc"
        | "no_icf" | "no_instrument_function" | "no_profile_instrument_function" | "no_sanitize"
        | "no_sanitize_address" | "no_sanitize_thread" | "no_sanitize_undefined" | "no_split_stack"
        | "noclone" | "nonnull" | "nonstring" | "noplt" | "nothrow" | "pure" | "reproducible"
        | "returns_nonnull" | "sentinel" | "sysv_abi" | "unsequenced" | "warning"
    )
}

fn lookup(name: &str) -> Option<Attribute> {
    Some(match without_underscores(name) {
        "aligned" => Attribute::Aligned,
        "alias" => Attribute::Alias,
        "weakref" => Attribute::WeakReference,
        "ifunc" => Attribute::Indirect,
        "ms_abi" => Attribute::Flag(Flags::MICROSOFT),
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
        name if is_harmless(name) => Attribute::Flag(Flags::NONE),
        _ => return None,
    })
}

/// Answers `__has_attribute`.
pub fn has_attribute(name: &str) -> bool {
    lookup(name).is_some()
}

impl Checker<'_, '_> {
    /// Reports an attribute that is unknown or refused, and then gives one that does nothing.
    pub fn find_attribute(&mut self, name: Name, loc: Loc) -> Attribute {
        let text = self.pp.names.text(name);
        match lookup(&text) {
            None if REFUSED.split(' ').any(|refused| refused == without_underscores(&text)) => {
                self.error(loc, format!("attribute {} is not supported", self.quote(name)));
            }
            None => {
                self.warn(loc, "attributes", format!("unknown attribute {} is ignored", self.quote(name)))
            }
            Some(Attribute::Section | Attribute::Indirect)
                if self.types.target.system() != ir::System::Linux =>
            {
                self.error(
                    loc,
                    format!("attribute '{}' is supported only on Linux", without_underscores(&text)),
                );
            }
            Some(Attribute::Flag(Flags::MICROSOFT)) if self.types.target.arch() != ir::Arch::X86_64 => {
                self.error(loc, "attribute 'ms_abi' is supported only on x86-64");
            }
            Some(attribute) => return attribute,
        }
        Attribute::Flag(Flags::NONE)
    }

    /// Takes the constant in `aligned(...)` or `_Alignas(...)`.
    pub fn alignment(&mut self, value: i128, loc: Loc) -> Checked<u32> {
        match u32::try_from(value) {
            Ok(align) if align == 0 || align.is_power_of_two() && align <= MAX_ALIGNMENT => Ok(align),
            _ => self.fail(loc, format!("an alignment must be a power of two, at most {MAX_ALIGNMENT}")),
        }
    }

    pub fn section(&mut self, name: &str, loc: Loc) -> Checked<Name> {
        if name.is_empty() || name.contains(|c: char| !c.is_ascii_graphic() || matches!(c, ',' | '"')) {
            return self.fail(loc, "this is not the name of a section");
        }
        Ok(self.pp.names.intern(name))
    }

    pub fn priority(&mut self, given: Option<i128>, loc: Loc) -> Checked<u16> {
        given
            .map_or(Ok(u16::MAX), u16::try_from)
            .or_else(|_| self.fail(loc, "a priority must lie between 0 and 65535"))
    }

    pub fn cleanup_function(&mut self, Spelled { name, loc }: Spelled) -> Checked<GlobalId> {
        match self.scopes.ordinary(name) {
            Some(Meaning::Global(id)) if self.types.is_function(self.unit[id].ty) => Ok(id),
            _ => self.fail(loc, format!("cleanup argument {} is not a function", self.quote(name))),
        }
    }

    pub fn add_target(&mut self, to: &mut Attributes, features: &str, loc: Loc) -> Checked<()> {
        to.extensions
            .add_target(self.types.target.arch(), features)
            .or_else(|problem| self.fail(loc, problem))
    }

    pub fn allow_aliasing(&mut self) {
        self.pp.leniency.may_alias = true;
    }

    /// Takes an argument of `optimize`, and gives what it asks of the function alone.
    pub fn optimize_option(&mut self, spelling: Name, loc: Loc) -> Checked<Flags> {
        self.pp
            .leniency
            .note_option(self.pp.names.bytes(spelling))
            .or_else(|problem| self.fail(loc, problem))?;
        let option = self.pp.names.bytes(spelling);
        Ok(match memchr::memmem::find(option, b"stack-protector") {
            Some(at) if option[..at].ends_with(b"no-") => Flags::NO_CANARY,
            Some(_) => Flags::CANARY,
            None => Flags::NONE,
        })
    }

    pub fn vector_size(&mut self, bytes: i128, loc: Loc) -> Checked<u16> {
        match u16::try_from(bytes) {
            Ok(bytes) if bytes.is_power_of_two() && bytes <= MAX_VECTOR_BYTES => Ok(bytes),
            _ => self.fail(
                loc,
                format!("the size of a vector must be a power of two, at most {MAX_VECTOR_BYTES}"),
            ),
        }
    }

    /// Of the styles of `format`, only `printf`'s is checked.
    pub fn print_format(&self, style: Name, positions: [Option<u8>; 2]) -> Option<PrintFormat> {
        let prints = matches!(without_underscores(&self.pp.names.text(style)), "printf" | "gnu_printf");
        prints.then_some(PrintFormat { format: positions[0]?, first: positions[1]? })
    }

    /// A type of the machine mode.
    pub fn mode(&mut self, name: Name, loc: Loc) -> Checked<Ty> {
        let text = self.pp.names.text(name);
        let mode = without_underscores(&text);
        let ty = match mode {
            "QI" | "byte" => Ty::SCHAR,
            "HI" => Ty::SHORT,
            "SI" => Ty::INT,
            "DI" => Ty::LLONG,
            "TI" => Ty::INT128,
            "word" | "pointer" | "unwind_word" => Ty::LONG,
            "HF" | "HC" => Ty::FLOAT16,
            "SF" | "SC" => Ty::FLOAT,
            "DF" | "DC" => Ty::DOUBLE,
            "TF" | "TC" => Ty::FLOAT128,
            "XF" | "XC" if self.types.target.long_double() == ir::Type::F80 => Ty::LDOUBLE,
            _ => return self.fail(loc, format!("machine mode {} is not supported", self.quote(name))),
        };
        if mode.ends_with('C') { self.complex_type(ty, loc) } else { Ok(ty) }
    }

    /// Gives a number's type the size that a `mode` attribute asks for.
    pub(super) fn in_mode(&mut self, ty: Ty, mode: Ty, loc: Loc) -> Checked<Ty> {
        let types = &self.types;
        let changed = match types.is_integer(mode) {
            true => types
                .size(mode)
                .and_then(|size| types.integer_of_size(size, types.is_signed(ty)))
                .filter(|_| types.is_integer(ty)),
            false => (types.is_float(types.real_type(ty)) && types.is_complex(ty) == types.is_complex(mode))
                .then_some(mode),
        };
        match changed {
            Some(changed) => Ok(changed.with(ty.qualifiers())),
            None => self.fail(loc, format!("attribute 'mode' does not apply to {}", self.spell(ty))),
        }
    }
}
