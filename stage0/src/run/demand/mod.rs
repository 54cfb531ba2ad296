//! Runs a module in this process, and compiles each body at its first call.
//!
//! The driver links an executable in which every body is a [stub](stubs). That is loaded at its own addresses and
//! started as the kernel would start it, so its runtime, traps and sandbox are those of a built program. A stub hands
//! the thread back to the compiler, which [installs](install) the body. When a large command ends, its
//! [image](image) goes into the cache, and the next run starts the compiler only if it calls a body that this one
//! did not.

#[cfg(target_arch = "aarch64")]
mod aarch64;
mod ahead;
mod entry;
mod guest;
mod image;
mod install;
mod layout;
mod serve;
mod snapshot;
mod stubs;
#[cfg(target_arch = "x86_64")]
mod x86_64;

use std::io;

use entry::Origin;
use guest::{Guest, Request};
use image::Image;
use layout::{CODE_BYTES, Layout};
use serve::{Stop, serve};
use snapshot::Snapshot;

use super::cache;
use super::program::{Ending, Program};
use super::recorder::{Hash, Recorder};
use crate::driver::messages::say;
use crate::driver::on_demand::{self, Bodies, Places, Stage};
use crate::driver::{Failure, Output};
use crate::host::guest::{PerfMap, Stack, has_room};
use crate::host::{self, Host};
use crate::options::{Compiling, Language, Options, Run};

/// Bodies of more than this share of the room for code might not all fit, once they are compiled.
const MAX_BODY_BYTES: usize = CODE_BYTES / 2;

struct Attempt<'a> {
    /// Its inputs are only the libraries.
    options: Options,
    run: &'a Run,
    host: &'a dyn Host,
    /// The name and the bytes.
    module: (&'a str, &'a [u8]),
    /// There is none if the cache is not to be used.
    key: Option<Hash>,
    wants_perf_map: bool,
}

/// Returns only if the program cannot be run this way, or fails to compile.
pub fn run(program: &mut Program, run: &Run, host: &dyn Host) -> Ending {
    let options = program.options_for(Language::Wasm);
    if let Some(obstacle) = on_demand::obstacle(&options) {
        return Ending::Declined(format!("{obstacle} needs all of it at once"));
    }
    if !host.lends_process() || !has_room() {
        return Ending::Declined("the compiler has no room beside it".into());
    }
    let wants_perf_map = run.perf_map || PerfMap::is_expected();
    // `perf` looks for code that is mapped from a file only in that file.
    let is_cached = !run.no_cache && !wants_perf_map && options.inputs.is_empty();
    let snapshot = is_cached.then(|| Snapshot::of(program.input())).flatten();
    let key = snapshot.as_ref().map(|snapshot| cache::key(&options, program.input(), &snapshot.identity));
    let module = match &snapshot {
        Some(snapshot) => (&*program.input().path, &snapshot.bytes[..]),
        None => match program.read(host) {
            Ok(file) if file.language == Language::Wasm => (&*file.name, &file.bytes[..]),
            Ok(_) => return Ending::Declined("it is not a module".into()),
            Err(problem) => return Ending::Error(problem),
        },
    };
    let attempt = Attempt { options, run, host, module, key, wants_perf_map };
    let ending = match key.and_then(|key| entry::load(&key, host)) {
        Some((origin, image)) => attempt.run_again(&origin, image),
        None => attempt.run_first(),
    };
    ending.unwrap_or_else(|problem| Ending::Declined(host::describe(&problem)))
}

/// An `io::Error` comes before the program has started.
impl Attempt<'_> {
    fn run_first(&self) -> io::Result<Ending> {
        let recorder = Recorder::new(self.host);
        let host = if self.key.is_some() { &recorder } else { self.host };
        let ending = on_demand::open(&self.options, host, self.module, Stage::Unlinked, |mut bodies| {
            if let Some(reason) = self.reason_against(&bodies) {
                return Ok(Ending::Declined(reason.into()));
            }
            let Output { bytes, messages, .. } = match link(&mut bodies) {
                Ok(output) => output,
                Err(failure) => return Ok(Ending::Failed(failure)),
            };
            let mut image = Image::new(&bytes, Layout { bodies: bodies.count() })?;
            drop(bytes);
            install::add_sites_of_tables(&mut image, &bodies)?;
            let perf_map = self.wants_perf_map.then(|| install::start_perf_map(&image)).transpose()?;
            let started = self.start(image, &messages, bodies.is_command())?;
            let origin = recorder.finish().map(|record| Origin { record, messages });
            let keep = |image: &Image| origin.iter().for_each(|origin| self.keep(origin, image));
            Ok(self.ending(serve(&bodies, started, perf_map, keep)))
        });
        ending.unwrap_or_else(|failure| Ok(Ending::Failed(failure)))
    }

    fn run_again(&self, origin: &Origin, image: Image) -> io::Result<Ending> {
        let is_command = true;
        let (mut guest, mut request) = self.start(image, &origin.messages, is_command)?;
        while let Request::Farewell = request {
            request = guest.go_on(request);
        }
        let stop = on_demand::open(&self.options, self.host, self.module, Stage::Linked, |bodies| {
            serve(&bodies, (guest, request), None, |image| self.keep(origin, image))
        });
        Ok(self.ending(stop.unwrap_or_else(Stop::Compiler)))
    }

    fn reason_against(&self, bodies: &Bodies) -> Option<&'static str> {
        if bodies.total_size() > MAX_BODY_BYTES {
            return Some("it has too much code");
        }
        // A C program might call the module from two threads, or in a child.
        (!bodies.is_command() && self.run.compiling != Compiling::OnDemand).then_some("it has libraries")
    }

    fn start(&self, image: Image, messages: &str, is_command: bool) -> io::Result<(Guest, Request)> {
        let stack = Stack::new(&host::own_arguments(&self.run.program, self.run.argument_count))?;
        say(self.host, messages);
        Ok(Guest::start(image, stack, is_command))
    }

    fn keep(&self, origin: &Origin, image: &Image) {
        self.key.inspect(|key| entry::save(key, origin, image, self.module.1.len()));
    }

    fn ending(&self, stop: Stop) -> Ending {
        match stop {
            Stop::Compiler(failure) => Ending::Failed(failure),
            Stop::System(error) => {
                Ending::Error(format!("cannot go on with '{}': {}", self.run.program, host::describe(&error)))
            }
        }
    }
}

fn link(bodies: &mut Bodies) -> Result<Output, Failure> {
    let layout = Layout { bodies: bodies.count() };
    let stub = |body| layout::stub(body) as u64;
    bodies.link(&Places {
        body: stub,
        farewell: stub(layout.farewell()),
        functions: layout.function_table() as u64,
    })
}
