//! Runs the directives of one script, and counts its assertions.

use std::collections::{BTreeMap, HashMap};

use wast::lexer::Lexer;
use wast::parser::ParseBuffer;
use wast::token::Id;
use wast::{QuoteWat, QuoteWatTest, Wast, WastDirective, WastExecute, WastInvoke, WastRet};

use crate::compiler::{Compiler, Refusal};
use crate::imports::Interface;
use crate::process::Kind;
use crate::store::{Outcome, Skip, Stop, Store, blames_garbage_collection};
use crate::values;

#[derive(Clone, Copy, Default)]
pub struct Count {
    /// Assertions that run code.
    pub running: usize,
    /// Assertions that a module is refused.
    pub refusing: usize,
}

impl Count {
    pub fn add(&mut self, other: Count) {
        self.running += other.running;
        self.refusing += other.refusing;
    }

    pub fn total(self) -> usize {
        self.running + self.refusing
    }
}

#[derive(Default)]
pub struct Tally {
    pub passed: Count,
    pub skipped: BTreeMap<Skip, Count>,
    /// Of any directive, whether or not it is an assertion.
    pub failures: Vec<String>,
}

struct Script<'a> {
    store: Store<'a>,
    current: Option<usize>,
    named: HashMap<String, usize>,
    definitions: HashMap<String, Vec<u8>>,
}

pub fn run(name: &str, text: &str, compiler: &Compiler, tally: &mut Tally) -> Result<(), wast::Error> {
    let mut lexer = Lexer::new(text);
    lexer.allow_confusing_unicode(true);
    let buffer = ParseBuffer::new_with_lexer(lexer)?;
    let (named, definitions) = Default::default();
    let mut script = Script { store: Store::new(compiler), current: None, named, definitions };
    let mut directives = wast::parser::parse::<Wast>(&buffer)?.directives;
    if !compiler.setting.is_thorough() {
        directives = keep_running(directives);
    }
    for directive in directives {
        let (span, count) = (directive.span(), weight(&directive));
        match script.perform(directive) {
            Ok(()) => tally.passed.add(count),
            Err(Stop::Skip(reason)) => tally.skipped.entry(reason).or_default().add(count),
            Err(Stop::Fail(message)) => {
                let (line, setting) = (span.linecol_in(text).0 + 1, compiler.setting.name());
                tally.failures.push(format!("{name}:{line} ({setting}): {}", message.trim_end()));
            }
        }
    }
    Ok(())
}

/// Leaves out the refusals, and the modules that can take no part in an assertion.
fn keep_running(mut directives: Vec<WastDirective>) -> Vec<WastDirective> {
    directives.retain(|directive| weight(directive).refusing == 0);
    let (mut kept, mut is_replaced) = (Vec::new(), true);
    for mut directive in directives.into_iter().rev() {
        let is_module = matches!(directive, WastDirective::Module(_));
        let is_idle = match &mut directive {
            WastDirective::Module(module) if is_replaced && module.name().is_none() => {
                let interface = module.encode().ok().and_then(|binary| Interface::read(&binary).ok());
                interface.is_some_and(|interface| interface.imports.is_empty())
            }
            _ => false,
        };
        is_replaced = is_module;
        kept.extend((!is_idle).then_some(directive));
    }
    kept.reverse();
    kept
}

fn weight(directive: &WastDirective) -> Count {
    use WastDirective::*;
    let running = matches!(
        directive,
        AssertReturn { .. } | AssertTrap { .. } | AssertExhaustion { .. } | AssertException { .. }
    );
    let refusing =
        matches!(directive, AssertInvalid { .. } | AssertMalformed { .. } | AssertUnlinkable { .. });
    Count { running: running.into(), refusing: refusing.into() }
}

fn encode(mut module: QuoteWat) -> Result<Vec<u8>, Stop> {
    module.encode().map_err(|error| Stop::Fail(error.to_string()))
}

fn expect_results((status, results): Outcome, expected: &[WastRet]) -> Result<(), Stop> {
    let each_matches =
        expected.iter().zip(&results).all(|(expected, &bits)| values::result_matches(expected, bits));
    if status == 0 && each_matches && results.len() == expected.len() {
        return Ok(());
    }
    Err(Stop::Fail(format!("expected {expected:x?}, but got status {status} and {results:x?}")))
}

fn expect_status((status, results): Outcome, message: &str) -> Result<(), Stop> {
    if values::status_means(status, message) {
        return Ok(());
    }
    Err(Stop::Fail(format!("expected \"{message}\", but got status {status} and {results:x?}")))
}

impl Script<'_> {
    fn perform(&mut self, directive: WastDirective) -> Result<(), Stop> {
        use WastDirective::*;
        match directive {
            Module(module) => self.add_instance(module.name(), &encode(module)?),
            ModuleDefinition(module) => {
                let name = module.name().map_or("", |id| id.name());
                let binary = encode(module)?;
                self.definitions.insert(name.to_owned(), binary.clone());
                self.store.define(&binary)
            }
            ModuleInstance { instance, module, .. } => {
                let binary = self.definitions[module.map_or("", |id| id.name())].clone();
                self.add_instance(instance, &binary)
            }
            Register { name, module, .. } => {
                self.store.registered.insert(name.to_owned(), self.find(module)?);
                Ok(())
            }
            Invoke(call) => expect_results((self.invoke(&call)?.0, Vec::new()), &[]),
            AssertReturn { exec, results, .. } => expect_results(self.execute(exec)?, &results),
            AssertTrap { exec, message, .. } => expect_status(self.execute(exec)?, message),
            AssertExhaustion { call, message, .. } => expect_status(self.invoke(&call)?, message),
            AssertException { exec, .. } => expect_status(self.execute(exec)?, "exception"),
            AssertUnlinkable { mut module, message, .. } => {
                let binary = module.encode().map_err(|error| error.to_string())?;
                expect_status(self.store.instantiate(&binary, true).1?, message)
            }
            AssertInvalid { module, .. } | AssertMalformed { module, .. } => self.expect_refusal(module),
            _ => Err(Stop::Fail("this kind of directive is not known".to_owned())),
        }
    }

    fn instantiate(&mut self, binary: &[u8]) -> (usize, Result<Outcome, Stop>) {
        let (index, outcome) = self.store.instantiate(binary, false);
        if let Err(Stop::Skip(_)) = outcome {
            self.store.abandon_exporters(binary);
        }
        (index, outcome)
    }

    fn add_instance(&mut self, name: Option<Id>, binary: &[u8]) -> Result<(), Stop> {
        let (index, outcome) = self.instantiate(binary);
        if let Some(previous) = self.current.replace(index)
            && !self.named.values().chain(self.store.registered.values()).any(|&kept| kept == previous)
        {
            self.store.release(previous);
        }
        self.named.extend(name.map(|id| (id.name().to_owned(), index)));
        expect_results(outcome?, &[])
    }

    fn find(&self, name: Option<Id>) -> Result<usize, Stop> {
        let found = name.map_or(self.current, |id| self.named.get(id.name()).copied());
        found.ok_or_else(|| Stop::Fail("no such module".to_owned()))
    }

    fn execute(&mut self, action: WastExecute) -> Result<Outcome, Stop> {
        match action {
            WastExecute::Invoke(call) => self.invoke(&call),
            WastExecute::Wat(module) => self.instantiate(&encode(QuoteWat::Wat(module))?).1,
            WastExecute::Get { module, global, .. } => {
                self.store.request(self.find(module)?, Kind::Get, global, Vec::new())
            }
        }
    }

    fn invoke(&mut self, call: &WastInvoke) -> Result<Outcome, Stop> {
        let instance = self.find(call.module)?;
        self.store.check_usable(instance)?;
        let arguments = call.args.iter().map(values::argument).collect::<Result<_, _>>()?;
        self.store.request(instance, Kind::Call, call.name, arguments)
    }

    /// A refusal for want of garbage collection says nothing of the fault that the script means.
    fn expect_refusal(&self, mut module: QuoteWat) -> Result<(), Stop> {
        let (QuoteWatTest::Binary(bytes) | QuoteWatTest::Text(bytes)) =
            module.to_test().map_err(|error| error.to_string())?;
        match self.store.compiler.check(&bytes) {
            Err(Refusal::Error(messages)) if blames_garbage_collection(&messages) => {
                Err(Stop::Fail(messages))
            }
            Err(Refusal::Error(messages)) if messages.starts_with("error: module.wasm:") => Ok(()),
            Err(refusal) => Err(Stop::Fail(refusal.into())),
            Ok(()) => Err(Stop::Fail("the module was accepted".to_owned())),
        }
    }
}
