//! The instances of one script. Each is a process, and the runner carries calls between them.

use std::collections::{HashMap, HashSet};

use crate::compiler::{Compiler, Refusal};
use crate::imports::{Extern, Import, Interface, uses_garbage_collection};
use crate::process::{Kind, Message, Process};

const NEEDS_GARBAGE_COLLECTION: &str = "unsupported proposal: garbage collection";

/// The only reasons for which an assertion may be passed over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    GarbageCollection,
    SharedState,
    ImportTypes,
}

impl Skip {
    pub fn describe(self) -> &'static str {
        match self {
            Skip::GarbageCollection => "garbage collection",
            Skip::SharedState => "links: modules that share a memory, table, mutable global or funcref",
            Skip::ImportTypes => "links: the names and types of imports, which are C symbols",
        }
    }
}

/// Why a directive did not run to its end.
#[derive(Clone)]
pub enum Stop {
    Skip(Skip),
    Fail(String),
}

impl From<String> for Stop {
    fn from(message: String) -> Stop {
        Stop::Fail(message)
    }
}

/// A status of `bootlift.h`, and the results if it is zero.
pub type Outcome = (u64, Vec<u128>);

struct Instance {
    process: Process,
    interface: Interface,
    /// For each import, the instance that it comes from, unless that is `spectest`.
    exporters: Vec<Option<usize>>,
}

pub struct Store<'a> {
    pub compiler: &'a Compiler,
    instances: Vec<Result<Instance, Stop>>,
    /// By the names that other modules import them by.
    pub registered: HashMap<String, usize>,
}

/// Whether a refusal has nothing to say but that the module needs garbage collection.
pub fn blames_garbage_collection(messages: &str) -> bool {
    messages.lines().all(|line| line.ends_with(NEEDS_GARBAGE_COLLECTION))
}

impl<'a> Store<'a> {
    pub fn new(compiler: &'a Compiler) -> Store<'a> {
        Store { compiler, instances: Vec::new(), registered: HashMap::new() }
    }

    /// Gives the new instance's number, which stands for the same `Stop` later if there is one now.
    pub fn instantiate(&mut self, binary: &[u8], must_fail: bool) -> (usize, Result<Outcome, Stop>) {
        let instance = self.start(binary, must_fail);
        self.instances.push(instance);
        let index = self.instances.len() - 1;
        (index, self.finish_call(index))
    }

    /// Ends the process of an instance that nothing can name any more.
    pub fn release(&mut self, index: usize) {
        self.instances[index] = Err(Stop::Fail("the instance is gone".to_owned()));
    }

    /// Checks that a valid module compiles, unless it needs garbage collection and is refused for that.
    pub fn define(&self, binary: &[u8]) -> Result<(), Stop> {
        self.compiler.check(binary).map_err(|refusal| match refusal {
            Refusal::Error(messages)
                if blames_garbage_collection(&messages) && uses_garbage_collection(binary) =>
            {
                Stop::Skip(Skip::GarbageCollection)
            }
            refusal => Stop::Fail(refusal.into()),
        })
    }

    fn start(&mut self, binary: &[u8], must_fail: bool) -> Result<Instance, Stop> {
        let interface = Interface::read(binary)?;
        let exporter = |import: &Import| self.registered.get(&import.module).copied();
        let exporters: Vec<_> = interface.imports.iter().map(exporter).collect();
        if uses_garbage_collection(binary) {
            self.define(binary)?;
        }
        // Limits are all that instantiation checks of an import.
        if must_fail && !interface.imports.iter().any(|import| import.ty.has_limits()) {
            return Err(Stop::Skip(Skip::ImportTypes));
        }
        let (mut source, mut defined) = (String::new(), HashSet::new());
        for (index, import) in interface.imports.iter().enumerate() {
            // A likeness of another module's state will do for a module that never touches it.
            if exporters[index].is_some() && import.ty.is_shared_state() && !must_fail && !interface.is_inert
            {
                return Err(Stop::Skip(Skip::SharedState));
            }
            let definition = self.supply(import, index, exporters[index])?;
            if defined.insert((&import.module, &import.name)) {
                source += &definition;
            }
        }
        let process = self.compiler.start(binary, &source)?;
        Ok(Instance { process, interface, exporters })
    }

    /// A module that would have changed another's state was not run, so that one is not to be trusted.
    pub fn abandon_exporters(&mut self, binary: &[u8]) {
        let Interface { imports, is_inert, .. } = Interface::read(binary).unwrap_or_default();
        for import in imports.iter().filter(|import| !is_inert && import.ty.is_shared_state()) {
            if let Some(&exporter) = self.registered.get(&import.module)
                && self.instances[exporter].is_ok()
            {
                self.instances[exporter] = Err(Stop::Skip(Skip::SharedState));
            }
        }
    }

    /// The C that defines an import.
    fn supply(&mut self, import: &Import, index: usize, exporter: Option<usize>) -> Result<String, Stop> {
        let Some(exporter) = exporter else {
            return import
                .spectest(index)
                .filter(|_| import.module == "spectest")
                .ok_or(Stop::Skip(Skip::ImportTypes));
        };
        let Interface { exports, maxima, .. } = &self.instance(exporter)?.interface;
        let maximum = maxima.get(&import.name).copied().unwrap_or(u64::MAX);
        match &import.ty {
            ty if exports.get(&import.name) != Some(ty) => Err(Stop::Skip(Skip::ImportTypes)),
            Extern::Function(ty) => Ok(import.forwarder(index, ty)),
            ty => {
                let bits = self.request(exporter, Kind::Get, &import.name, Vec::new())?.1[0];
                Ok(match ty {
                    Extern::Tag(..) => import.tag(index, bits),
                    Extern::Global(_) => import.variable(bits),
                    _ => import.with_limits(bits, maximum),
                })
            }
        }
    }

    pub fn check_usable(&mut self, index: usize) -> Result<(), Stop> {
        self.instance(index).map(drop)
    }

    fn instance(&mut self, index: usize) -> Result<&mut Instance, Stop> {
        self.instances[index].as_mut().map_err(|stop| stop.clone())
    }

    /// Calls an exported function, or reads a global, the address of a tag, or the size of a memory or table.
    pub fn request(
        &mut self,
        index: usize,
        kind: Kind,
        name: &str,
        values: Vec<u128>,
    ) -> Result<Outcome, Stop> {
        self.instance(index)?.process.send(&Message { kind, number: name.len() as u64, values }, name)?;
        self.finish_call(index)
    }

    /// Serves an instance's calls of its imports until it has an answer.
    fn finish_call(&mut self, index: usize) -> Result<Outcome, Stop> {
        loop {
            let instance = self.instance(index)?;
            let Message { kind, number, values } = instance.process.receive()?;
            if kind == Kind::Done {
                return Ok((number, values));
            }
            let name = instance.interface.imports[number as usize].name.clone();
            let (number, values) = match instance.exporters[number as usize] {
                Some(exporter) => self.request(exporter, Kind::Call, &name, values)?,
                None => (0, Vec::new()),
            };
            self.instance(index)?.process.send(&Message { kind: Kind::Done, number, values }, "")?;
        }
    }
}
