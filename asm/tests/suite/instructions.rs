//! Every kind of instruction that objdump finds in random bytes must assemble as it does with GNU as.

use std::collections::{BTreeMap, BTreeSet};

use platform::Target;

use crate::gnu::{Gnu, ours};

/// Each instruction gets this much room, filled up with `FILLER`.
const SLOT: usize = 20;
const FILLER: u8 = 0xcc;
/// Of the instructions that differ only in their numbers.
const PER_SHAPE: usize = 2;

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0 >> 32
    }

    fn byte(&mut self) -> u8 {
        self.next() as u8
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.next() as usize % choices.len()]
    }
}

fn is_full() -> bool {
    std::env::var_os("BOOTLIFT_FULL").is_some()
}

/// The bytes behind an instruction are instructions of one byte, so that the next one is read from its start.
fn x86_code(random: &mut Random) -> Vec<u8> {
    let mut code = Vec::new();
    for _ in 0..if is_full() { 400_000 } else { 40_000 } {
        // Most instructions need the field for a third register unused.
        let last = random.byte() | random.pick(&[0, 0x78]);
        match random.next() % 10 {
            0..4 => {
                code.extend(random.pick(&[
                    &[][..],
                    &[],
                    &[],
                    &[0x66],
                    &[0x66],
                    &[0xf2],
                    &[0xf3],
                    &[0x64],
                    &[0x67],
                    &[0xf0],
                ]));
                code.extend(random.pick(&[None, None, Some(0x48), Some(0x40 | last & 15)]));
                code.extend(random.pick(&[&[][..], &[], &[0x0f], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]]));
            }
            4 | 5 => code.extend([0xc4, random.byte() & 0xe0 | random.pick(&[1, 2, 3]), last]),
            6 if last & 1 == 0 => {
                code.extend([0x8f, random.byte() & 0xe0 | random.pick(&[8, 9, 10]), last & 0xfc])
            }
            6 => code.extend(random.pick(&[
                &[0xd8 | last >> 1 & 7][..],
                &[0x0f, 0x01],
                &[0xf3, 0x0f, 0x01],
                &[0xf3, 0x0f, 0xae],
            ])),
            _ => {
                let decorations = random.byte() & random.pick(&[0x6f, 0x68, 0xff]) | random.pick(&[0, 8, 8]);
                code.extend([
                    0x62,
                    random.byte() & 0xf0 | random.pick(&[1, 1, 2, 2, 2, 3, 5, 6]),
                    last | 4,
                    decorations,
                ]);
            }
        }
        code.extend([random.byte(), random.byte() | random.pick(&[0, 0xc0])]);
        code.extend([(); 6].map(|()| random.pick(&[0x50, 0x5c, 0x90, 0x94, 0x9d, 0xfc, 0xc9])));
    }
    code
}

/// The upper 22 bits tell nearly all instructions apart.
fn aarch64_code(random: &mut Random) -> Vec<u8> {
    let step = if is_full() { 1 } else { 7 };
    let low = |random: &mut Random| (random.next() as u32 | random.pick(&[0, 0, 0, 0x1f, 0x3e0])) & 0x3ff;
    (0..1u32 << 22).step_by(step).flat_map(|high| (high << 10 | low(random)).to_le_bytes()).collect()
}

/// A few of each shape.
fn instructions_in(gnu: &Gnu, code: &[u8], options: &str) -> Vec<String> {
    gnu.write("code", code);
    let listing =
        gnu.run("objdump", &format!("-D -b binary --no-addresses --no-show-raw-insn {options} code"));
    let mut shapes: BTreeMap<Vec<u8>, BTreeSet<&str>> = BTreeMap::new();
    for line in
        listing.lines().filter_map(|line| line.strip_prefix('\t')).filter(|line| !line.starts_with('.'))
    {
        let line =
            line.split(if gnu.target == Target::X86_64Linux { "#" } else { "//" }).next().unwrap().trim();
        let (name, operands) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
        let parts = operands.split("0x").map(|part| part.trim_start_matches(|c: char| c.is_ascii_hexdigit()));
        let shape = parts.flat_map(str::bytes).filter(|byte| !byte.is_ascii_digit());
        let known = shapes.entry(name.bytes().chain(shape).collect()).or_default();
        if known.len() < PER_SHAPE {
            known.insert(line);
        }
    }
    shapes.into_values().flatten().map(String::from).collect()
}

/// Those that GNU as takes without a word, each with its slot.
fn assembled(gnu: &Gnu, header: &str, mut lines: Vec<String>) -> Vec<(String, Vec<u8>)> {
    loop {
        let text =
            lines.iter().zip(1..).map(|(line, nth)| format!("{line}; .org {}, {FILLER}\n", nth * SLOT));
        gnu.write("in.s", format!("{header};{}", text.collect::<String>()));
        let messages = String::from_utf8(gnu.try_run("as", "in.s -o in.o").stderr).unwrap();
        let refused: BTreeSet<usize> =
            messages.lines().filter_map(|line| line.split(':').nth(1)?.parse().ok()).collect();
        if refused.is_empty() {
            break;
        }
        lines = lines.into_iter().zip(1..).filter(|it| !refused.contains(&it.1)).map(|it| it.0).collect();
    }
    gnu.run("objcopy", "-O binary -j .text in.o out");
    lines.into_iter().zip(std::fs::read(gnu.path("out")).unwrap().chunks(SLOT).map(Vec::from)).collect()
}

fn compare(target: Target, header: &str, options: &str, code: &[u8], is_tested: fn(&str) -> bool) {
    let gnu = Gnu::new(target);
    let mut lines = instructions_in(&gnu, code, options);
    lines.retain(|line| is_tested(line));
    let (cases, mut problems) = (assembled(&gnu, header, lines), BTreeMap::new());
    let names: BTreeSet<_> = cases.iter().filter_map(|it| it.0.split_whitespace().next()).collect();
    assert!(names.len() > 500, "only {} names were found", names.len());
    for (line, expected) in &cases {
        let problem = match ours(target, &format!("{header};{line}; .org {SLOT}, {FILLER}")) {
            Ok(assembly) if assembly.code().0 == expected => continue,
            Ok(assembly) => format!("{:02x?} for {:02x?}", &assembly.code().0[..12], &expected[..12]),
            Err(message) => message,
        };
        problems.entry(line.split_whitespace().next().unwrap()).or_insert(format!("{line}: {problem}\n"));
    }
    println!("{} instructions with {} names", cases.len(), names.len());
    assert!(problems.is_empty(), "{}", problems.into_values().collect::<String>());
}

/// GNU as has more spellings for these than we do, or leaves out a prefix that changes nothing.
fn is_rare_x86(line: &str) -> bool {
    let (name, operands) = line.split_once(' ').map_or((line, ""), |it| (it.0, it.1.trim()));
    let is_longer = |stems: &[&str]| stems.iter().any(|stem| name.starts_with(stem) && name != *stem);
    let words: Vec<&str> = operands.split(',').map(|it| it.trim_start_matches('%')).collect();
    line.contains(".s ")
        || ["xcrypt-", "xstore-"].iter().any(|it| line.contains(it))
        || is_longer(&["fldenv", "fnstenv", "fstenv", "fnsave", "fsave", "frstor"])
        || ["sldt", "str", "smsw", "sysexitd", "sysretd"].iter().any(|it| name.starts_with(it))
        || name == "movsxd" && words.iter().any(|it| it.len() == 2 || it.ends_with('w'))
        || name.starts_with("mov") && ["es", "cs", "ss", "ds", "fs", "gs"].iter().any(|it| words.contains(it))
        || name.starts_with("xchg") && words == ["rax", "rax"]
        || ["call", "jmp"].contains(&name) && operands.starts_with(['D', 'F'])
}

/// Leaves out branches, whose targets objdump gives as addresses, and what it says of useless bytes.
fn is_plain_x86(line: &str) -> bool {
    let is_branch = |word: &str| {
        word.starts_with('j')
            || word.starts_with("loop")
            || word.starts_with("xbegin")
            || word.starts_with("call")
    };
    let is_useless = |word: &str| {
        word.starts_with("rex") || ["data16", "addr32", "es", "cs", "ss", "ds", "fs", "gs"].contains(&word)
    };
    let is_direct =
        line.split_whitespace().any(is_branch) && line.rsplit(' ').next().unwrap().starts_with("0x");
    !is_rare_x86(line)
        && !is_direct
        && !line.split_whitespace().any(is_useless)
        && !line.contains("iz")
        && !line.contains("bad")
}

#[test]
fn x86_64_in_att_syntax() {
    compare(Target::X86_64Linux, "", "-m i386:x86-64", &x86_code(&mut Random(1)), is_plain_x86);
}

#[test]
fn x86_64_with_suffixes() {
    compare(Target::X86_64Linux, "", "-m i386:x86-64 -M suffix", &x86_code(&mut Random(2)), is_plain_x86);
}

#[test]
fn x86_64_in_intel_syntax() {
    compare(
        Target::X86_64Linux,
        ".intel_syntax noprefix",
        "-m i386:x86-64 -M intel",
        &x86_code(&mut Random(3)),
        is_plain_x86,
    );
}

#[test]
fn aarch64() {
    // A target's address is not what an assembler reads, and only some system registers have names here.
    let is_plain = |line: &str| {
        let is_system = ["mrs", "msr", "sys", "at\t", "tlbi", "dcps", "drps", "dc\t"]
            .iter()
            .any(|name| line.starts_with(name));
        !line.rsplit([' ', '\t']).next().unwrap().starts_with("0x") && (!is_system || line.contains("_c"))
    };
    let header = ".arch armv8.2-a+crypto+sha3+sm4+fp16+dotprod+i8mm+rcpc";
    compare(Target::Aarch64Linux, header, "-m aarch64", &aarch64_code(&mut Random(4)), is_plain);
}
