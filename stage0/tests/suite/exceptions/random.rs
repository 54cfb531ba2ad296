//! Writes a seeded program in either form of exceptions. It keeps many values alive across calls that catch,
//! and prints a hash of all that it has done.

use std::fmt::Write;

use crate::support::Random;

const FUNCTIONS: usize = 9;
const LOCALS: usize = 18;
const MAX_DEPTH: usize = 3;
const ROUNDS: usize = 60;
/// How many values each tag carries. The first two differ only in their identity.
const TAGS: [usize; 4] = [1, 1, 0, 5];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Older,
    Table,
}

/// A parameter is the local of its number.
#[derive(Clone, Copy)]
struct Function {
    params: usize,
    results: usize,
}

struct Generator {
    random: Random,
    form: Form,
    functions: Vec<Function>,
    current: usize,
    /// The depths of the enclosing attempts that are still trying, and of those that are handling.
    trying: Vec<usize>,
    handling: Vec<usize>,
}

/// Of a local, and of a value in a tag or among results.
fn type_of(nth: usize) -> &'static str {
    ["i64", "f64", "i32"][nth % 3]
}

fn types(count: usize) -> String {
    (0..count).map(type_of).collect::<Vec<_>>().join(" ")
}

/// Turns the value of this number's type into an `i64`.
fn widened(nth: usize) -> &'static str {
    ["", "i64.trunc_f64_s", "i64.extend_i32_u"][nth % 3]
}

fn narrowed(nth: usize) -> &'static str {
    ["", "i32.wrap_i64 f64.convert_i32_s", "i32.wrap_i64"][nth % 3]
}

/// The fields of a module.
pub fn module(seed: u64, form: Form) -> String {
    let mut random = Random::new(seed);
    let function = |_| Function { params: random.below(LOCALS), results: 1 + random.below(3) };
    let functions = (0..FUNCTIONS).map(function).collect();
    let mut generator = Generator { random, form, functions, current: 0, trying: vec![], handling: vec![] };
    let mut text = String::from("(global $hash (mut i64) (i64.const 1))\n");
    for (nth, count) in TAGS.into_iter().enumerate() {
        writeln!(text, "(tag $t{nth} (param {}))", types(count)).unwrap();
    }
    let names: String = (0..FUNCTIONS).map(|nth| format!(" $f{nth}")).collect();
    writeln!(text, "(table funcref (elem{names})) (global $zero (mut i32) (i32.const 0))").unwrap();
    text += "(func $mix (param i64) (result i32)
        global.get $hash i64.const 29 i64.rotl local.get 0 i64.add
        i64.const 0x1e3779b97f4a7c15 i64.mul global.set $hash
        global.get $hash i64.const 40 i64.shr_u i32.wrap_i64)\n";
    text.extend((0..FUNCTIONS).map(|nth| generator.function(nth)));
    text + &generator.start()
}

impl Generator {
    fn signature(&self, function: usize) -> String {
        let Function { params, results } = self.functions[function];
        format!("(param {}) (result {})", types(params), types(results))
    }

    fn declare_locals(params: usize, form: Form) -> String {
        let own: String = (params..LOCALS).map(|nth| format!(" (local {})", type_of(nth))).collect();
        let by_depth = |depth| match form {
            Form::Older => format!(" (local $count{depth} i32)"),
            Form::Table => format!(" (local $count{depth} i32) (local $caught{depth} exnref)"),
        };
        own + &(0..MAX_DEPTH).map(by_depth).collect::<String>()
    }

    fn function(&mut self, nth: usize) -> String {
        self.current = nth;
        let Function { params, results } = self.functions[nth];
        let locals = Generator::declare_locals(params, self.form);
        let seeds: String = (params..LOCALS).map(|local| self.assign(local)).collect();
        let (body, results) = (self.statements(0, 5), self.values(results));
        let uses: String =
            (0..LOCALS).map(|it| format!("local.get {it} {} call $mix drop\n", widened(it))).collect();
        format!("(func $f{nth} {}{locals}\n{seeds}{body}{uses}{results})\n", self.signature(nth))
    }

    fn start(&mut self) -> String {
        let calls: String = (0..FUNCTIONS / 2).map(|callee| self.swallowed(callee)).collect();
        format!(
            "(func (export \"_start\"){}\nloop {calls} global.get $hash call $print
             local.get $count0 i32.const 1 i32.add local.tee $count0 i32.const {ROUNDS} i32.ne br_if 0 end)",
            Generator::declare_locals(0, self.form)
        )
    }

    /// Pushes an `i64`.
    fn value(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.random.below(LOCALS));
        let op = ["add", "xor", "sub"][self.random.below(3)];
        format!("local.get {a} {} local.get {b} {} i64.{op} global.get $hash i64.add", widened(a), widened(b))
    }

    fn values(&mut self, count: usize) -> String {
        (0..count).map(|nth| format!("{} {}\n", self.value(), narrowed(nth))).collect()
    }

    fn assign(&mut self, local: usize) -> String {
        format!("{} {} local.set {local}\n", self.value(), narrowed(local))
    }

    /// Pops into locals what `values` would push.
    fn receive(&mut self, count: usize) -> String {
        let local = |nth| format!("local.set {}\n", 3 * self.random.below(LOCALS / 3) + nth % 3);
        (0..count).rev().map(local).collect()
    }

    fn sometimes(&mut self, one_in: usize, code: &str) -> String {
        format!("{} call $mix i32.const {one_in} i32.rem_u i32.eqz if {code} end\n", self.value())
    }

    fn invoke(&mut self, prefix: &str, callee: usize) -> String {
        let args = self.values(self.functions[callee].params);
        if self.random.below(3) > 0 {
            return format!("{args}{prefix}call $f{callee}\n");
        }
        format!(
            "{args}global.get $zero i32.const {callee} i32.add {prefix}call_indirect {}\n",
            self.signature(callee)
        )
    }

    /// The handler is so empty that the optimizer no longer asks whether the call threw.
    fn swallowed(&mut self, callee: usize) -> String {
        let call = self.invoke("", callee) + &"drop ".repeat(self.functions[callee].results);
        match self.form {
            Form::Older => format!("try {call} catch_all end\n"),
            Form::Table => format!("block try_table (catch_all 0) {call} end end\n"),
        }
    }

    fn statements(&mut self, depth: usize, most: usize) -> String {
        (0..=self.random.below(most)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        let callee = self.current + 1 + self.random.below(FUNCTIONS - self.current);
        let results = self.functions.get(callee).map(|function| function.results);
        let (tag, may_nest) = (self.random.below(TAGS.len()), depth < MAX_DEPTH);
        match (self.random.below(12), results) {
            (0..3, Some(results)) => self.invoke("", callee) + &self.receive(results),
            (3, Some(results)) if results == self.functions[self.current].results => {
                let call = self.invoke("return_", callee);
                self.sometimes(3, &call)
            }
            (3, Some(_)) => self.swallowed(callee),
            (4..7, _) if may_nest => self.attempt(depth, tag),
            (7, _) if may_nest && !self.trying.is_empty() => self.delegate(depth),
            (8, _) if may_nest => format!(
                "i32.const 2 local.set $count{depth} loop {}
                 local.get $count{depth} i32.const 1 i32.sub local.tee $count{depth} br_if 0 end\n",
                self.statements(depth + 1, 2)
            ),
            (9, _) if !self.handling.is_empty() => {
                let depth = self.handling[self.random.below(self.handling.len())];
                match self.form {
                    Form::Older => self.sometimes(2, &format!("rethrow $try{depth}")),
                    Form::Table => self.sometimes(2, &format!("local.get $caught{depth} throw_ref")),
                }
            }
            (10, _) => {
                let local = self.random.below(LOCALS);
                self.assign(local)
            }
            _ => {
                let throw = format!("{} throw $t{tag}", self.values(TAGS[tag]));
                self.sometimes(3, &throw)
            }
        }
    }

    fn attempt(&mut self, depth: usize, tag: usize) -> String {
        self.trying.push(depth);
        let body = self.statements(depth + 1, 4);
        self.handling.extend(self.trying.pop());
        let one = self.receive(TAGS[tag]) + &self.statements(depth + 1, 2);
        let all = (self.random.below(2) == 0).then(|| self.statements(depth + 1, 2));
        self.handling.pop();
        if self.form == Form::Older {
            let all = all.map_or(String::new(), |all| format!("catch_all {all}"));
            return format!("try $try{depth} {body} catch $t{tag} {one} {all} end\n");
        }
        let clause = if all.is_some() { "(catch_all_ref $all)" } else { "" };
        format!(
            "block $done block $all (result exnref) block $one (result {} exnref)
               try_table (catch_ref $t{tag} $one) {clause}
                 block $delegated{depth} (result exnref) {body} br $done end throw_ref
               end unreachable
             end local.set $caught{depth} {one} br $done
             end local.set $caught{depth} {} end\n",
            types(TAGS[tag]),
            all.unwrap_or_default()
        )
    }

    fn delegate(&mut self, depth: usize) -> String {
        let to = self.trying[self.random.below(self.trying.len())];
        let body = self.statements(depth + 1, 3);
        match self.form {
            Form::Older => format!("try {body} delegate $try{to}\n"),
            Form::Table => format!("try_table (catch_all_ref $delegated{to}) {body} end\n"),
        }
    }
}
