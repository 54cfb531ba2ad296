//! The optimizer of bootlift.
