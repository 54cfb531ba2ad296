//! The C types that the compiler fills in for the runtime, as `build/layout.rs` has found them in the headers.
//!
//! Each struct is a Rust struct with a field for every member. With values in its fields it is an object to be
//! written, so a member that a header gains, loses or renames stops the compiler from building until it is handled.

/// Where a member lies in its record, in bytes.
#[derive(Clone, Copy)]
pub struct Member {
    pub offset: u32,
    pub size: u32,
}

impl Member {
    /// The offset, for an access of `size` bytes. In a constant, another size is an error at build time.
    pub const fn accessed_as(self, size: u32) -> i32 {
        assert!(self.size == size, "the member has another size");
        self.offset as i32
    }
}

/// A C object with a `T` for each member.
pub trait Object<T> {
    fn size(&self) -> u32;
    fn members(self) -> impl Iterator<Item = (Member, T)>;
}

macro_rules! record {
    ($name:ident $size:literal: $($member:ident $offset:literal $bytes:literal),*) => {
        pub struct $name<T> {
            $(pub $member: T,)*
        }

        impl $name<Member> {
            pub const SIZE: u32 = $size;
            pub const MEMBERS: Self = $name { $($member: Member { offset: $offset, size: $bytes },)* };
        }

        impl<T> Object<T> for $name<T> {
            fn size(&self) -> u32 {
                $size
            }

            fn members(self) -> impl Iterator<Item = (Member, T)> {
                [$(($name::MEMBERS.$member, self.$member)),*].into_iter()
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/layout.rs"));
