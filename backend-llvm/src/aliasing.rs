//! Alias regions as LLVM's type-based metadata.
//!
//! The lifter's regions and C's families hang from different roots, which LLVM takes to overlap. So the
//! runtime's C may be inlined into lifted code that reaches the same variables.

use std::collections::BTreeSet;
use std::fmt::Write;

use ir::Region;

/// The tag of a region has the region's number, and its type this much more.
const TYPES: u32 = 256;
const LIFTER_ROOT: u32 = 512;
const C_ROOT: u32 = 513;

/// The regions that have been named.
#[derive(Default)]
pub struct Regions(BTreeSet<u8>);

impl Regions {
    /// What follows an access to `region`.
    pub fn tag(&mut self, region: Region) -> String {
        // Constant memory may be initialized through another region.
        if region == Region::ANY || region == Region::CONSTANT {
            return String::new();
        }
        self.0.insert(region.0);
        self.0.extend(region.whole_family().map(|family| family.0));
        format!(", !tbaa !{}", region.0)
    }

    pub fn print(&self, text: &mut String) {
        for &number in &self.0 {
            let parent = match Region(number).whole_family() {
                None => LIFTER_ROOT,
                Some(family) if family.0 == number => C_ROOT,
                Some(family) => TYPES + u32::from(family.0),
            };
            let ty = TYPES + u32::from(number);
            let _ = writeln!(text, "!{number} = !{{!{ty}, !{ty}, i64 0}}");
            let _ = writeln!(text, "!{ty} = !{{!\"region {number}\", !{parent}, i64 0}}");
        }
        let _ = writeln!(text, "!{LIFTER_ROOT} = !{{!\"wasm\"}}\n!{C_ROOT} = !{{!\"C\"}}");
    }
}
