//! The linker's flags that shape an ELF file, beyond what it imports and exports.

use link::{Object, Plan, Section};

use crate::BuildId;

/// The last four mean something only to the loader, and so nothing in a static executable.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub build_id: Option<BuildId>,
    /// `--eh-frame-hdr`: even a static executable without an unwinder has unwind tables.
    pub unwind_tables: bool,
    /// `--strip-debug`
    pub strips_debug: bool,
    /// `--no-gc-sections`
    pub keeps_unused: bool,
    /// `-z separate-code`: code shares no page of the file with anything else.
    pub separates_code: bool,
    /// `-z lazy`
    pub binds_lazily: bool,
    /// `-z norelro`: what the loader fills in stays writable.
    pub stays_writable: bool,
    /// `-z origin`
    pub needs_origin: bool,
    /// `--hash-style=sysv` or `both`
    pub has_sysv_hash: bool,
}

impl Flags {
    /// Makes the objects, of which there is at least one, what these flags want linked.
    pub(crate) fn apply(&self, objects: &mut [Object<'_>]) {
        if self.strips_debug || self.keeps_unused {
            for piece in objects.iter_mut().flat_map(|object| &mut object.pieces) {
                match piece.section {
                    Section::Debug => {
                        piece.named_section = piece.named_section.filter(|_| !self.strips_debug)
                    }
                    Section::Unwind => {}
                    _ => piece.retain |= self.keeps_unused,
                }
            }
        }
        if let (Some(id), Some(object)) = (&self.build_id, objects.first_mut()) {
            object.add_piece(id.piece());
        }
    }

    pub(crate) fn plan(&self, plan: Plan) -> Plan {
        Plan { pads_file: self.separates_code, ..plan }
    }
}
