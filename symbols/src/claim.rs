//! What a file can say of a global name, and which of two files prevails.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local,
    Global,
    /// As a definition, it yields to any other. As a reference, it is null if nothing defines it.
    Weak,
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// A use that takes nothing from an archive, and is null if nothing defines the name.
    WeakReference,
    Reference,
    /// References that also say where the host has the name, should no file define it.
    WeakHostImport,
    HostImport,
    Weak,
    /// Zeros that all such claims share.
    Common,
    Strong,
}

/// What becomes of a claim to a name that an earlier one holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Yields,
    Wins,
    /// The holder stays, and takes the greater size and alignment of the two.
    Merges,
    /// An error: see [`duplicate`](crate::duplicate).
    Duplicate,
}

impl Claim {
    /// That of an ordinary symbol. A local one claims nothing.
    #[inline]
    pub fn of(binding: Binding, is_defined: bool) -> Option<Claim> {
        match (binding, is_defined) {
            (Binding::Local, _) => None,
            (Binding::Weak, false) => Some(Claim::WeakReference),
            (Binding::Global, false) => Some(Claim::Reference),
            (Binding::Weak, true) => Some(Claim::Weak),
            (Binding::Global, true) => Some(Claim::Strong),
        }
    }

    #[inline]
    pub fn is_definition(self) -> bool {
        self >= Claim::Weak
    }

    /// Whether an archive or a library is searched for the name.
    #[inline]
    pub fn wants_definition(self) -> bool {
        matches!(self, Claim::Reference | Claim::HostImport)
    }

    /// The stronger claim wins, and among equals the earlier one, but two strong definitions are an error.
    #[inline]
    pub fn against(self, earlier: Claim) -> Verdict {
        match (self, earlier) {
            (Claim::Strong, Claim::Strong) => Verdict::Duplicate,
            (Claim::Common, Claim::Common) => Verdict::Merges,
            _ if self > earlier => Verdict::Wins,
            _ => Verdict::Yields,
        }
    }
}

/// A file's symbols, which are numbered from zero. Their names live for `'a`.
pub trait Linkable<'a> {
    fn symbol_count(&self) -> usize;

    /// A symbol's name and claim, unless it is local.
    fn claim(&self, symbol: u32) -> Option<(&'a [u8], Claim)>;

    /// The file that a message names for a symbol.
    fn file_of(&self, symbol: u32) -> &str;

    fn claims(&self) -> impl Iterator<Item = (&'a [u8], Claim)> {
        (0..self.symbol_count() as u32).filter_map(|symbol| self.claim(symbol))
    }

    /// The names that an archive's index lists for it.
    fn defined_names(&self) -> impl Iterator<Item = &'a [u8]> {
        self.claims().filter(|(_, claim)| claim.is_definition()).map(|(name, _)| name)
    }
}
