//! Typed indices.

/// Declares a `u32` newtype that indexes one kind of table.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// Stands for "none" in a flat table.
            pub const NONE: $name = $name(u32::MAX);

            #[inline]
            pub fn new(index: usize) -> $name {
                $name(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type! {
    /// An instruction of a function, and the value that it computes.
    Value
}
index_type! {
    /// A basic block of a function.
    Block
}
index_type! {
    /// A way from one block to another.
    EdgeId
}
index_type! {
    /// A piece of a function's stack frame.
    SlotId
}
index_type! {
    /// A function or variable of a module, defined there or not.
    Sym
}
index_type! {
    /// A signature of a module.
    SigId
}
