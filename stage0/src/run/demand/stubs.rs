//! The code that stands for the bodies until they are compiled.
//!
//! A *stub* is a jump that leads nowhere until it is patched, and then hands its body's number to *resolve*. That goes
//! on to the body if it has an address, and otherwise leaves for the host. It also leaves once so many calls have
//! passed that their sites are worth patching. *Resume* is the way back.
//!
//! Host and guest take turns on one thread. Each has its own stack, thread pointer and mask of signals, and the
//! switch touches neither stack, so a first call cannot exhaust the module's.

use dynasmrt::DynasmApi;

#[cfg(target_arch = "aarch64")]
use super::aarch64 as machine;
use super::layout::{CODE, Layout, RETURN, stub};
#[cfg(target_arch = "x86_64")]
use super::x86_64 as machine;

pub use machine::{BRANCH, STUB_FIELD, far_jump};

/// The first bytes of the code.
pub fn all(layout: Layout) -> Vec<u8> {
    let mut code = machine::Assembler::new(CODE);
    let advance = |code: &mut machine::Assembler, address: usize| {
        let padding = (address - CODE).checked_sub(code.offset().0).expect("the layout has room");
        code.extend(std::iter::repeat_n(0, padding));
    };
    machine::resume(&mut code);
    machine::resolve(&mut code);
    advance(&mut code, RETURN);
    machine::only_return(&mut code);
    for body in 0..=layout.farewell() {
        advance(&mut code, stub(body));
        machine::stub(&mut code, body as u32);
    }
    code.finalize().expect("every label is within reach")
}
