//! What comes with the compiler: the manual page, completions, progress on a terminal, and the library.

#[expect(dead_code, reason = "its `main` only reads the arguments")]
#[path = "../../examples/back_end.rs"]
mod back_end;

use crate::support::{Scratch, assert_holds};

#[test]
fn the_manual_page_has_every_option() {
    let scratch = Scratch::new();
    scratch.write("bootlift.1", scratch.bootlift(&["--man"]).ok());
    let shown = scratch.run("groff", &["-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", "bootlift.1"]);
    assert_eq!(shown.stderr, "");
    let (page, help) = (shown.ok(), scratch.bootlift(&["--help"]).ok());
    let options: Vec<_> = help.lines().filter(|line| line.starts_with("  -")).collect();
    assert!(options.len() > 40);
    for word in options.iter().flat_map(|line| line.split_whitespace()) {
        assert!(page.contains(word), "no {word} in:\n{page}");
    }
}

fn with_completions(shell: &str, file: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(file, scratch.bootlift(&["--completions", shell]).ok());
    scratch
}

#[test]
fn bash_completes() {
    let scratch = with_completions("bash", "script");
    let complete = |line: &str| {
        let ask = r#"source ./script; COMP_LINE=$1 COMP_POINT=${#1} COMP_CWORD=1
            _bootlift bootlift "${1##*[ =]}"; echo "${COMPREPLY[*]}""#;
        scratch.run("bash", &["-c", ask, "bash", &format!("bootlift {line}")]).ok()
    };
    assert_eq!(
        ["--sand", "--completions=z", "ru", "scr"].map(complete),
        ["--sandbox\n", "zsh\n", "run\n", "\n"]
    );
}

#[test]
fn fish_completes() {
    let scratch = with_completions("fish", "script");
    let complete = |line: &str| {
        let ask = format!("source ./script; complete -C 'bootlift {line}' | string split -f1 \\t");
        scratch.run("fish", &["--no-config", "-c", &ask]).ok()
    };
    assert_eq!(
        ["--sand", "--completions=z", "ru"].map(complete),
        ["--sandbox\n", "--completions=zsh\n", "run\n"]
    );
}

#[test]
fn zsh_completes() {
    let scratch = with_completions("zsh", "_bootlift");
    let typing = r#"
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; bootlift() { print -r -- "got:$@:" }'
        zpty -w shell $'bootlift --sand\t--completions=z\t'
        zpty -r shell seen '*got:--*:*'
        print -r -- ${seen##*got:}
        zpty -d shell"#;
    let output = scratch.run("timeout", &["60", "zsh", "-f", "-c", typing]).ok();
    assert!(output.starts_with("--sandbox --completions=zsh:"), "{output}");
}

#[test]
fn the_example_compiler_uses_the_library() {
    let scratch = Scratch::new();
    back_end::build("x x * 1 +", &scratch.path("square")).unwrap();
    assert_eq!(scratch.run("./square", &["7"]).ok(), "50\n");
    let error = back_end::build("x +", &scratch.path("wrong")).unwrap_err();
    assert_holds(&error.to_string(), &["formula.wat", "type mismatch"]);
}

/// The input is a pipe that gets its contents only once the line has been seen.
#[test]
fn a_slow_compile_shows_progress_on_a_terminal() {
    let watch = r#"
import os, pty, subprocess, sys
os.mkfifo("slow.c")
screen, terminal = pty.openpty()
compiler = subprocess.Popen([sys.argv[1], "slow.c"], stderr=terminal, env={"TERM": "xterm"})
seen = b""
while not seen.endswith(b" s)"):
    seen += os.read(screen, 1)
with open("slow.c", "w") as source:
    source.write("int main(void) { return 7; }")
assert compiler.wait() == 0
os.write(terminal, b"$")
while not seen.endswith(b"$"):
    seen += os.read(screen, 1)
sys.stdout.buffer.write(seen)
"#;
    let scratch = Scratch::new();
    let seen = scratch.run("timeout", &["60", "python3", "-c", watch, env!("CARGO_BIN_EXE_bootlift")]).ok();
    assert!(seen.starts_with("\r\x1b[Kbootlift: read (") && seen.ends_with("\r\x1b[K$"), "{seen:?}");
    assert_eq!(scratch.run("./a.out", &[]).status, 7);
}
