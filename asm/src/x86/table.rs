//! Looks instructions up in the table that the build script has written.

use super::form::{Class, Form, Mnemonic, Role, Scheme, Slot};

include!(concat!(env!("OUT_DIR"), "/x86.rs"));

impl Mnemonic {
    pub fn find(name: &[u8]) -> Option<Mnemonic> {
        MNEMONICS.binary_search_by(|it| it.name().cmp(name)).ok().map(|at| MNEMONICS[at])
    }

    pub fn name(&self) -> &'static [u8] {
        &NAMES[self.name.0.into()..self.name.1.into()]
    }

    pub fn forms(&self) -> impl Iterator<Item = &'static Form> + use<> {
        CHOICES[self.forms.0.into()..self.forms.1.into()].iter().map(|&number| &FORMS[usize::from(number)])
    }
}

impl Form {
    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        self.slots.into_iter().take_while(|&number| number != 0).map(|number| SLOTS[usize::from(number)])
    }
}
