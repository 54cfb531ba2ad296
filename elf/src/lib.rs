//! ELF objects and executables for bootlift.
