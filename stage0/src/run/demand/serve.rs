//! Meets a running guest's requests.

use std::io;

use super::ahead::Ahead;
use super::guest::{Guest, Request};
use super::image::Image;
use super::install::Installer;
use super::layout::address_of;
use crate::driver::Failure;
use crate::driver::on_demand::Bodies;
use crate::host::guest::{self, PerfMap};

/// Why a program that has started cannot go on.
pub enum Stop {
    Compiler(Failure),
    System(io::Error),
}

/// Returns only if it fails. The program ends the process itself, after `keep` has seen its image.
pub fn serve(
    bodies: &Bodies,
    (mut guest, mut request): (Guest, Request),
    perf_map: Option<PerfMap>,
    keep: impl Fn(&Image),
) -> Stop {
    let ahead = Ahead::new(bodies, |body| guest.image.get(address_of(body)) != 0);
    let (mut installer, mut compile) = (Installer::new(bodies, perf_map), bodies.compiler());
    let mut meet = |image: &mut Image, request| match request {
        Request::Compile(body) => {
            let function = ahead.take(body, &mut compile).map_err(Stop::Compiler)?;
            installer.install(image, body, function).map_err(Stop::System)
        }
        Request::Patch(_) => installer.patch(image).map_err(Stop::System),
        Request::Farewell => {
            ahead.stop();
            // The program has done its work, so a failure here costs only the entry.
            let _ = installer.patch(image).map(|()| keep(image));
            Ok(())
        }
    };
    guest::beside(bodies.threads() - 1, &|| ahead.work(), || {
        loop {
            if let Err(stop) = meet(&mut guest.image, request) {
                ahead.stop();
                return stop;
            }
            request = guest.go_on(request);
        }
    })
}
