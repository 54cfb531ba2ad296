//! Looks instructions up in the table that the build script has written.

use super::form::{Class, Form, Mnemonic, Role, Scheme, Slot, buckets_for};

include!(concat!(env!("OUT_DIR"), "/x86.rs"));

impl Mnemonic {
    pub fn find(name: &[u8]) -> Option<Mnemonic> {
        let numbers = buckets_for(name).map_while(|at| BUCKETS[at].checked_sub(1));
        numbers.map(|number| MNEMONICS[usize::from(number)]).find(|it| it.name().iter().eq(name))
    }

    pub fn name(&self) -> &'static [u8] {
        &NAMES[self.name.0.into()..self.name.1.into()]
    }

    pub fn forms(&self) -> impl Iterator<Item = &'static Form> + use<> {
        CHOICES[self.forms.0.into()..self.forms.1.into()].iter().map(|&number| &FORMS[usize::from(number)])
    }
}

impl Form {
    /// A quick first test: whether operands of these [kinds](Slot::kinds) could suit it.
    pub fn may_take(&self, kinds: &[u16; 5]) -> bool {
        self.slots.iter().zip(kinds).all(|(&number, kind)| KINDS[usize::from(number)] & kind != 0)
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        self.slots.into_iter().take_while(|&number| number != 0).map(|number| SLOTS[usize::from(number)])
    }
}
