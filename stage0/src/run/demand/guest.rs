//! Runs an [`Image`] on this thread, until it needs something of the compiler.

use super::image::Image;
use super::layout::{COUNTDOWN, GUEST, HELD_SIGNALS, MESSAGE, RESUME, RETURN, address_of, side};
use crate::driver::on_demand::START_WORD;
use crate::host::guest::{self, Stack};

/// Patching takes about as long as this many calls lose by going through a stub.
const CALLS_BEFORE_PATCHING: usize = 4096;

/// What the guest has stopped for.
#[derive(Clone, Copy)]
pub enum Request {
    Compile(usize),
    /// It calls this body, which is compiled, and has gone through stubs too often.
    Patch(usize),
    /// It is about to end.
    Farewell,
}

pub struct Guest {
    pub image: Image,
    _stack: Stack,
}

impl Guest {
    /// From here on the process is the program's. Gives its first request, unless it ends without any.
    pub fn start(mut image: Image, stack: Stack, is_command: bool) -> (Guest, Request) {
        let masks = guest::hand_over_signals(!is_command);
        image.put(HELD_SIGNALS, &masks.host.to_le_bytes());
        image.put(GUEST + side::SIGNAL_MASK, &masks.guest.to_le_bytes());
        image.put(GUEST + side::STACK_POINTER, &stack.pointer().to_le_bytes());
        image.set(COUNTDOWN, CALLS_BEFORE_PATCHING);
        let mut guest = Guest { image, _stack: stack };
        let request = guest.resume(guest.image.listed(START_WORD));
        (guest, request)
    }

    /// Goes on once a request has been met.
    pub fn go_on(&mut self, request: Request) -> Request {
        if let Request::Patch(_) = request {
            self.image.set(COUNTDOWN, CALLS_BEFORE_PATCHING);
        }
        self.resume(match request {
            Request::Compile(body) | Request::Patch(body) => self.image.get(address_of(body)),
            Request::Farewell => RETURN,
        })
    }

    fn resume(&mut self, address: usize) -> Request {
        assert_ne!(address, 0);
        self.image.put(MESSAGE, &address.to_le_bytes());
        // SAFETY: the routine keeps the C convention. It goes to the entry point with a fresh stack, or else to a
        // function with the registers of the call that was made of it. The guest touches nothing of the host's.
        unsafe { std::mem::transmute::<usize, extern "C" fn()>(RESUME)() };
        match self.image.get(MESSAGE) {
            body if body == self.image.layout().farewell() => Request::Farewell,
            body if self.image.get(address_of(body)) == 0 => Request::Compile(body),
            body => Request::Patch(body),
        }
    }
}
