//! Stack slots: what they hold, and when they are in use.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
    pub holds: Holds,
    pub lifetime: Lifetime,
}

impl Slot {
    /// One without arrays, which lasts as long as its function.
    pub const fn new(size: u32, align: u32) -> Slot {
        Slot { size, align, holds: Holds::Scalars, lifetime: Lifetime::WHOLE }
    }
}

/// How likely a slot is to be overrun. A function with a canary lays the likelier ones nearer to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    #[default]
    Scalars,
    /// An array, or a record that has one.
    Array,
    /// The same, of at least eight characters.
    Buffer,
}

/// Two slots of one layer are never in use together unless their ranges meet. Layers count apart, so that
/// a function's variables, its temporaries and its inlined callees need no common clock.
///
/// A pass that makes an access earlier or later than the source had it must give the slot [`Lifetime::WHOLE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lifetime {
    pub layer: u32,
    pub start: u32,
    /// Just past the last moment.
    pub end: u32,
}

impl Lifetime {
    pub const WHOLE: Lifetime = Lifetime { layer: 0, start: 0, end: u32::MAX };
    /// The layers from here on are for inlined callees.
    pub const FIRST_INLINED_LAYER: u32 = 2;
}

/// Which frames get a canary: gcc's `-fstack-protector`, `-strong` and `-all`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protector {
    #[default]
    None,
    /// Those with a [`Holds::Buffer`] or an `Alloca`.
    Buffers,
    /// Those with any slot or an `Alloca`.
    Strong,
    All,
}
