//! The linker's flags that shape an ELF file, beyond what it imports and exports.

use link::{Binding, Claim, Error, Object, Place, Plan, Section, quoted};
use platform::Target;
use rustc_hash::FxHashSet;

use crate::definition::{Definition, holder};
use crate::machine::Machine;
use crate::{BuildId, Compression};

#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub build_id: Option<BuildId>,
    /// `--eh-frame-hdr`: even a static executable without an unwinder has unwind tables.
    pub unwind_tables: bool,
    /// `--strip-debug`
    pub strips_debug: bool,
    /// `--discard-all`
    pub strips_locals: bool,
    pub compression: Option<Compression>,
    /// `--no-gc-sections`
    pub keeps_unused: bool,
    /// `-z separate-code`: code shares no page of the file with anything else.
    pub separates_code: bool,
    /// `-z max-page-size`
    pub page_size: Option<u64>,
    /// `-Ttext-segment`, for a file at a fixed address.
    pub base: Option<u64>,
    /// `-z execstack` or its opposite. Without either, the objects decide.
    pub executable_stack: Option<bool>,
    /// `-z stack-size`, which some libcs give to threads.
    pub stack_size: u64,
    /// The libc of a static executable writes to its tables of addresses as it starts, and then protects them.
    pub relocates_itself: bool,
    /// `-z norelro`: what is filled in at the start stays writable.
    pub stays_writable: bool,
    pub wants_map: bool,

    /// `-e`
    pub entry: Option<String>,
    /// `-init` and `-fini`
    pub hooks: [Option<String>; 2],
    /// `-u`: what defines these names is linked, and stays.
    pub kept: Vec<String>,
    /// Those among them that must be defined.
    pub required: Vec<String>,
    pub definitions: Vec<Definition>,
    /// `-z muldefs`: the first definition holds.
    pub allows_duplicates: bool,
    /// `--unresolved-symbols=ignore-all`
    pub allows_undefined: bool,

    /// `-z lazy`. It and the rest mean something only to the loader, and so nothing in a static executable.
    pub binds_lazily: bool,
    /// `-z origin`
    pub needs_origin: bool,
    /// `--hash-style=sysv` or `both`
    pub has_sysv_hash: bool,
    /// `--no-dynamic-linker`: the executable relocates itself.
    pub has_no_interpreter: bool,
    /// The bits of `DT_FLAGS_1` that [`Flags::loader_request`] gives.
    pub loader_requests: u64,
    /// `-z ibt` and `-z shstk`: the checks that the output claims, whatever its inputs do.
    pub claimed_checks: u32,
}

impl Flags {
    /// The bit that `-z KEYWORD` sets, if that is all that it does.
    pub fn loader_request(keyword: &str) -> Option<u64> {
        use object::elf;
        let flag = match keyword {
            "global" => elf::DF_1_GLOBAL,
            "initfirst" => elf::DF_1_INITFIRST,
            "interpose" => elf::DF_1_INTERPOSE,
            "loadfltr" => elf::DF_1_LOADFLTR,
            "nodefaultlib" => elf::DF_1_NODEFLIB,
            "nodlopen" => elf::DF_1_NOOPEN,
            "nodump" => elf::DF_1_NODUMP,
            _ => return None,
        };
        Some(flag.0)
    }

    /// What these flags claim of names, as an object would.
    pub fn claims(&self) -> impl Iterator<Item = (&[u8], Claim)> {
        let aliased = self.definitions.iter().filter_map(|definition| definition.symbol.as_ref());
        let wanted = self.kept.iter().chain(&self.entry).chain(self.hooks.iter().flatten()).chain(aliased);
        let defined = self.definitions.iter().map(|definition| (definition.name.as_bytes(), Claim::Strong));
        wanted.map(|name| (name.as_bytes(), Claim::Reference)).chain(defined)
    }

    /// Makes the objects, of which there is at least one, what these flags want linked.
    pub(crate) fn apply<'a>(&'a self, objects: &mut [Object<'a>]) -> Result<(), Error> {
        if self.strips_debug || self.keeps_unused {
            for piece in objects.iter_mut().flat_map(|object| &mut object.pieces) {
                match piece.section {
                    _ if self.strips_debug && piece.is_debug_information() => piece.named_section = None,
                    Section::Debug | Section::Unwind => {}
                    _ => piece.retain |= self.keeps_unused,
                }
            }
        }
        if let (Some(id), Some(object)) = (&self.build_id, objects.first_mut()) {
            object.add_piece(id.piece());
        }
        if self.allows_duplicates {
            weaken_duplicates(objects);
        }
        self.definitions.iter().try_for_each(|definition| definition.add_to(objects))?;
        let missing = self.required.iter().filter(|name| holder(objects, name).is_none());
        Error::unless_empty(
            missing
                .map(|name| format!("the required symbol {} is not defined", quoted(name.as_bytes())))
                .collect(),
        )
    }

    pub(crate) fn plan(&self, plan: Plan) -> Plan {
        Plan { pads_file: self.separates_code, ..plan }
    }

    pub(crate) fn page_size(&self, target: Target) -> u64 {
        self.page_size.unwrap_or(Machine::of(target).page_size)
    }

    /// Where a file at a fixed address starts.
    pub(crate) fn base(&self, target: Target) -> Result<u64, Error> {
        const USUAL: u64 = 0x40_0000;
        match (self.base, self.page_size(target)) {
            (None, page) => Ok(USUAL.next_multiple_of(page)),
            (Some(base), page) if base.is_multiple_of(page) && base < link::MAX_SIZE => Ok(base),
            (Some(base), page) => {
                Err(Error::new(format!("no page of {page} bytes starts at the address {base:#x}")))
            }
        }
    }

    pub(crate) fn has_executable_stack(&self, objects: &[Object<'_>]) -> bool {
        self.executable_stack.unwrap_or_else(|| objects.iter().any(|object| object.wants_executable_stack))
    }
}

fn weaken_duplicates(objects: &mut [Object<'_>]) {
    let mut seen = FxHashSet::default();
    for symbol in objects.iter_mut().flat_map(|object| &mut object.symbols) {
        let is_strong = symbol.binding == Binding::Global
            && matches!(symbol.place, Place::Piece { .. } | Place::Absolute(_));
        if is_strong && !seen.insert(symbol.name) {
            symbol.binding = Binding::Weak;
        }
    }
}
