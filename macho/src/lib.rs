//! Reads and writes Mach-O files.
