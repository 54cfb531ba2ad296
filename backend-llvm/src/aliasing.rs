//! The lifter's alias regions as LLVM's type-based metadata.
//!
//! C's regions are left out. In C a store may change the type of allocated memory, and LLVM, once told that two
//! types do not overlap, reorders or drops such stores.

use std::collections::BTreeSet;
use std::fmt::Write;

use ir::Region;

/// The tag of a region has the region's number, and its type this much more.
const TYPES: u32 = 256;
const ROOT: u32 = 512;

/// The regions that have been named.
#[derive(Default)]
pub struct Regions(BTreeSet<u8>);

impl Regions {
    /// What follows an access to `region`.
    pub fn tag(&mut self, region: Region) -> String {
        // Constant memory may be initialized through another region.
        if region == Region::ANY || region == Region::CONSTANT || region.whole_family().is_some() {
            return String::new();
        }
        self.0.insert(region.0);
        format!(", !tbaa !{}", region.0)
    }

    pub fn print(&self, text: &mut String) {
        for &number in &self.0 {
            let ty = TYPES + u32::from(number);
            let _ = writeln!(text, "!{number} = !{{!{ty}, !{ty}, i64 0}}");
            let _ = writeln!(text, "!{ty} = !{{!\"region {number}\", !{ROOT}, i64 0}}");
        }
        let _ = writeln!(text, "!{ROOT} = !{{!\"wasm\"}}");
    }
}
