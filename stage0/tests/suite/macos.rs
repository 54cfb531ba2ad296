//! Programs for both Mach-O targets, run under the test loader of `checks/macho-loader/`.

use std::collections::BTreeSet;
use std::fmt::Write;

use ir::Target;

use crate::programs::{self, C_PROGRAMS};
use crate::support::{LEVELS, Route, Scratch, TESTS, Way, chosen, macos_scratches};
use crate::{embedding, exceptions, language, wasi};

const ARM: Target = Target::Aarch64Macos;
const X86: Target = Target::X86_64Macos;

fn builds() -> Vec<(Target, &'static str)> {
    chosen(
        [(X86, "-O2"), (ARM, "-O2")],
        Target::MACOS.into_iter().flat_map(|target| LEVELS.map(|level| (target, level))),
    )
}

#[test]
fn c_cases() {
    Target::MACOS.into_iter().for_each(|target| language::check_cases(target.into()));
}

#[test]
fn wasm_cases() {
    for (target, level) in builds() {
        wasi::check_cases(target.into(), level);
        exceptions::check_cases(target.into(), level);
    }
}

#[test]
fn traps() {
    embedding::check_traps(&builds());
    Target::MACOS.into_iter().for_each(embedding::check_endless_recursion);
    let [host, module] = ["c", "wat"].map(|kind| format!("{TESTS}/wasm/embedding.{kind}"));
    for (target, level) in builds() {
        assert_eq!(Scratch::on(target).build_and_run(&[&host, &module, level]).ok(), "checked\n");
    }
}

#[test]
fn files_of_a_lifted_program() {
    for target in Target::MACOS {
        wasi::check_descriptors(target);
        wasi::check_conventions(target);
    }
}

#[test]
fn the_system_layer() {
    let source = format!("{TESTS}/macos/system.c");
    for (target, level) in builds() {
        assert_eq!(
            Scratch::on(target).build_and_run(&[level, &source]).ok(),
            "checked\n",
            "{target} {level}"
        );
    }
}

#[test]
fn through_llvm() {
    let source = format!("{TESTS}/macos/system.c");
    for way in Target::MACOS.map(|target| Way { target, route: Route::Llvm }) {
        assert_eq!(Scratch::on(way).build_and_run(&["-O1", &source]).ok(), "checked\n", "{way:?}");
        exceptions::check_host(way, "-O1");
    }
}

#[test]
fn real_programs() {
    let all = || Target::MACOS.into_iter().flat_map(|target| C_PROGRAMS.map(|name| (name, target)));
    for (name, target) in chosen([("lua", X86), ("zlib", ARM)], all()) {
        programs::check_module(name, target.into(), "-O2");
    }
    for (name, target) in chosen([("zlib", X86), ("lua", ARM)], all()) {
        programs::check_c_program(name, target.into(), "-O2");
    }
    for target in chosen([ARM], Target::MACOS) {
        programs::check_lua_libraries(target.into(), "-O2");
    }
    for target in chosen([X86], Target::MACOS) {
        programs::check_sqlite_threads(target.into(), "-O0");
    }
    for target in chosen([], Target::MACOS) {
        programs::check_c_file_by_file("zlib", target.into(), "-O2");
        programs::check_boolector(target.into(), "-O2");
        programs::check_esbuild(target.into(), "-O2");
    }
}

const HEADERS: &str = "dirent errno fcntl limits poll pwd signal stdio termios time unistd utime \
    sys/file sys/ioctl sys/mman sys/mount sys/resource sys/select sys/stat sys/statvfs sys/time \
    sys/times sys/uio sys/utsname sys/wait";

/// Constants of the bundled libc alone, which libSystem never sees, and macros that are no numbers.
const OWN_MACROS: &str = "BUFSIZ FILENAME_MAX FOPEN_MAX L_tmpnam TMP_MAX P_tmpdir MB_LEN_MAX \
    PTHREAD_KEYS_MAX SEM_VALUE_MAX NULL";

/// What passes between the bundled libc and libSystem: each type, and the fields that are checked.
const LAYOUTS: &[(&str, &str)] = &[
    (
        "struct stat",
        "st_dev st_mode st_nlink st_ino st_uid st_gid st_rdev st_atimespec st_mtimespec st_ctimespec \
         st_birthtimespec st_size st_blocks st_blksize st_flags",
    ),
    ("struct dirent", "d_ino d_reclen d_namlen d_type d_name"),
    ("struct flock", "l_start l_len l_pid l_type l_whence"),
    (
        "struct statvfs",
        "f_bsize f_frsize f_blocks f_bfree f_bavail f_files f_ffree f_favail f_fsid f_flag f_namemax",
    ),
    ("struct statfs", "f_bsize f_blocks f_ffree f_owner f_flags f_fstypename f_mntonname f_mntfromname"),
    ("struct sigaction", "sa_handler sa_mask sa_flags"),
    ("siginfo_t", "si_signo si_code si_pid si_uid si_status si_addr si_value"),
    ("stack_t", "ss_sp ss_size ss_flags"),
    ("ucontext_t", "uc_sigmask uc_stack uc_mcontext"),
    ("struct termios", "c_iflag c_oflag c_cflag c_lflag c_cc c_ispeed c_ospeed"),
    ("struct passwd", "pw_name pw_uid pw_gid pw_gecos pw_dir pw_shell"),
    ("struct rusage", "ru_utime ru_stime ru_maxrss ru_nivcsw"),
    ("struct rlimit", "rlim_cur rlim_max"),
    ("struct timeval", "tv_sec tv_usec"),
    ("struct timespec", "tv_sec tv_nsec"),
    ("struct itimerval", "it_interval it_value"),
    ("struct utsname", "sysname nodename release version machine"),
    ("struct pollfd", "fd events revents"),
    ("struct iovec", "iov_base iov_len"),
    ("struct tms", "tms_utime tms_cstime"),
    ("fd_set", ""),
    ("nfds_t", ""),
    ("long double", ""),
];

/// The macros without parameters that could be constants of the system.
fn constants(definitions: &str) -> BTreeSet<String> {
    let names = definitions.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    let is_constant = |name: &str| {
        let is_public =
            name.starts_with(char::is_uppercase) || name.starts_with("_SC_") || name.starts_with("_PC_");
        is_public && !name.contains('(') && !OWN_MACROS.split_whitespace().any(|own| own == name)
    };
    names
        .filter(|(name, value)| is_constant(name) && !value.is_empty())
        .map(|(name, _)| name.into())
        .collect()
}

#[test]
fn constants_and_layouts_are_apples() {
    let includes: String = HEADERS.split_whitespace().map(|name| format!("#include <{name}.h>\n")).collect();
    for scratch in macos_scratches() {
        scratch.write("a.c", &includes);
        let ours = constants(&scratch.bootlift(&["-E", "-dM", "a.c"]).ok());
        let theirs = constants(&scratch.clang(&["-E", "-dM", "a.c"]).ok());
        let only_ours: Vec<&str> = ours.difference(&theirs).map(String::as_str).collect();
        assert_eq!(
            only_ours,
            ["HOST_NAME_MAX", "LONG_LONG_MAX", "LONG_LONG_MIN", "TIMER_ABSTIME", "ULONG_LONG_MAX"]
        );
        let mut values: Vec<String> = ours.intersection(&theirs).cloned().collect();
        for (ty, fields) in LAYOUTS {
            values.push(format!("sizeof({ty})"));
            for field in fields.split_whitespace() {
                values.extend([format!("&(({ty} *)0)->{field}"), format!("sizeof(({ty} *)0)->{field}")]);
            }
        }
        let mut source = includes.clone() + "int main(void) {\n";
        values
            .iter()
            .for_each(|value| writeln!(source, "printf(\"{value} %ld\\n\", (long)({value}));").unwrap());
        scratch.write("a.c", source + "}\n").clang(&["-w", "-c", "a.c"]).ok();
        let [ours, theirs] = ["a.c", "a.o"].map(|input| scratch.build_and_run(&["-O0", input]).ok());
        assert_eq!(theirs.lines().count(), values.len());
        let differences: Vec<_> =
            ours.lines().zip(theirs.lines()).filter(|(ours, theirs)| ours != theirs).collect();
        assert_eq!(differences, []);
    }
}
