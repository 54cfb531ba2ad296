//! Lets an instruction build on the one just written: two accesses to neighbouring words become one, and a comparison
//! is not repeated.

use codegen::{Emit, Position};

use super::Emitter;
use crate::encode::{Access, FIELDS, Update, with};
use crate::inst::Form;

/// What ends at some position, with no label there.
#[derive(Clone, Copy)]
pub enum Last {
    Access {
        access: Access,
        reg: u8,
        base: u8,
        offset: i64,
    },
    /// This comparison set the flags, and its operands have not changed since.
    Flags(u32),
}

impl Emitter<'_> {
    #[inline]
    fn last(&mut self) -> Option<Last> {
        let here = self.buffer().here();
        self.last.take().filter(|it: &(Position, Last)| it.0 == here).map(|it| it.1)
    }

    /// Loads or stores `reg`, in a way that may become half of a pair.
    pub(super) fn pairable_access(&mut self, access: Access, reg: u8, base: u8, offset: i64) {
        if let Some(Last::Access { access: first, reg: other, base: same, offset: at }) = self.last()
            && (first, same) == (access, base)
            && at.abs_diff(offset) == 1 << access.scale()
            && !(access.loads() && (other == reg || other == base && !access.is_vector()))
            && let Some(word) = access.pair(Update::Never, at.min(offset))
        {
            let [low, high] = if at < offset { [other, reg] } else { [reg, other] };
            let bytes = &mut self.code().bytes;
            bytes.truncate(bytes.len() - 4);
            return self.put(word, &[low, base, 0, high]);
        }
        self.code().access(access, reg, base, offset);
        if access.at(offset).is_some() && access.has_pair() {
            self.last = Some((self.buffer().here(), Last::Access { access, reg, base, offset }));
        }
    }

    /// Sets the flags, unless they are set already.
    pub(super) fn compare(&mut self, compare: Form) -> u32 {
        let word = with(compare.word, &compare.args.map(|arg| self.reg(arg)));
        if !matches!(self.last(), Some(Last::Flags(last)) if last == word) {
            self.put(word, &[]);
        }
        word
    }

    pub(super) fn conditional(&mut self, compare: Form, user: Form) {
        let (word, result) = (self.compare(compare), u32::from(self.reg(user.args[0])));
        self.form(user);
        if FIELDS[1..3].iter().all(|field| word >> field & 31 != result) {
            self.last = Some((self.buffer().here(), Last::Flags(word)));
        }
    }
}
