//! The C runtime and headers that bootlift embeds.
