//! A compiler for arithmetic in reverse Polish notation, with bootlift as its back end.
//!
//!     cargo run --example back_end -- "x x * 1 +" square && ./square 7

use std::error::Error;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use bootlift::host::Native;
use bootlift::{Host, Input, Options, Target};

/// The language's run-time support, which reads `x` and prints the result.
const SUPPORT: &str = r#"
#include <bootlift.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    union bootlift_value x = {.f64 = argc > 1 ? atof(argv[1]) : 0}, result;
    if (bootlift_instantiate() || bootlift_call(bootlift_find("formula", 7), &x, &result))
        return 1;
    printf("%g\n", result.f64);
}"#;

/// The front end. A larger one would write a binary module, or C.
fn translate(formula: &str) -> Result<String, Box<dyn Error>> {
    let mut text = String::from(r#"(func (export "formula") (param f64) (result f64)"#);
    for word in formula.split_whitespace() {
        text += &match word {
            "x" => " local.get 0".into(),
            "+" => " f64.add".into(),
            "-" => " f64.sub".into(),
            "*" => " f64.mul".into(),
            "/" => " f64.div".into(),
            number => format!(" f64.const {}", number.parse::<f64>()?),
        };
    }
    Ok(text + ")")
}

pub fn build(formula: &str, path: &Path) -> Result<(), Box<dyn Error>> {
    let options = Options {
        inputs: vec![Input::memory("formula.wat", translate(formula)?), Input::memory("support.c", SUPPORT)],
        target: Native.target().as_deref().and_then(Target::parse).ok_or("this machine is no target")?,
        ..Options::default()
    };
    let output = bootlift::compile(&options, &Native)?;
    fs::write(path, output.bytes)?;
    Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
}

fn main() -> ExitCode {
    let built = match &env::args().collect::<Vec<_>>()[..] {
        [_, formula, path] => build(formula, Path::new(path)),
        _ => Err("usage: back_end FORMULA OUTPUT".into()),
    };
    built.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
