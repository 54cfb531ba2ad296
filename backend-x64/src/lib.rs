//! The x86-64 back end of bootlift.

pub mod encode;
