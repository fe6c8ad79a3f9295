"""Ask the operating system to confine this process. Everything not listed here is refused."""

import ctypes
import errno
import json
import os
import socket
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Access:
    """What a submission may see, besides its scratch folder."""

    readable: list[str]  # files, and folders with all that is in them
    listable: list[str]  # folders whose names may be seen, as `import` needs


@dataclass(frozen=True)
class Start:
    """The first message to a submission's process."""

    HOME_VARIABLES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")

    scratch: str
    access: Access | None  # None for work that the instructor trusts
    memory_bytes: int
    hidden_modules: list[str]  # the course's checks first, and then the handout's
    supplied: bytes  # the homework's helpers, pickled


# What computing, threads and ordinary files need. Landlock decides which files.
SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 lseek sendfile fsync fdatasync ftruncate flock
    close close_range dup dup2 dup3 pipe pipe2 eventfd2 sendto recvfrom getsockname
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents64
    readlink readlinkat listxattr llistxattr getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect mincore msync
    futex rseq set_robust_list membarrier sched_yield sched_getaffinity getcpu
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid gettid getppid getuid geteuid getgid getegid getrlimit uname sysinfo getrandom
    exit exit_group
""".split()  # noqa: SIM905
# Landlock does not guard a file's permissions and dates, so these report success and do nothing.
IGNORED_CALLS = ["chmod", "fchmod", "fchmodat", "utimensat"]
# Other calls fail as unknown, which lets a library fall back on older ones.
FORBIDDEN_CALLS = ["socket", "kill", "tgkill", "fork", "vfork", "execve"]
CLONE_THREAD = 0x10000
# For `uname` and threads. Other sysctls, and process-info, show other processes' environments.
MACOS_SYSCTLS = [
    f"kern.{name}"
    for name in ("hostname", "osproductversion", "osrelease", "ostype", "usrstack64", "version")
]


def confine(access: Access, scratch: str) -> None:
    if sys.platform == "linux":
        _limit_files(access, scratch)
        _limit_system_calls()
    elif sys.platform == "darwin":
        _enter_macos_sandbox(access, scratch)
    else:
        raise OSError("this operating system offers no confinement that gbcourse can use")


def _limit_files(access: Access, scratch: str) -> None:
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)  # the library takes any error left from earlier for its own
    rules = Ruleset()
    rules.allow(*access.listable, rules=FSAccess.READ_DIR)
    rules.allow(*access.readable, rules=FSAccess.READ_FILE)
    # What libraries ask about this process. Only the process itself can name these files.
    rules.allow(
        *(f"/proc/self/{name}" for name in ("maps", "stat", "statm", "status")),
        rules=FSAccess.READ_FILE,
    )
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(scratch)
    rules.apply()


def _limit_system_calls() -> None:
    """No network, no signals and no new processes, on kernels where Landlock covers only files."""
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, LT, MASKED_EQ, Arg, SyscallFilter

    calls = SyscallFilter(ERRNO(errno.ENOSYS))
    for action, names in [
        (ALLOW, SYSTEM_CALLS),
        (ERRNO(0), IGNORED_CALLS),
        (ERRNO(errno.EPERM), FORBIDDEN_CALLS),
    ]:
        for name in names:
            calls.add_rule(action, name)

    # Before Linux 6.2, opening a file to read could also empty it.
    for name, flags in [("open", 1), ("openat", 2)]:
        calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for writing in (os.O_WRONLY, os.O_RDWR):
            calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, writing))
    # Other commands can send signals, or change a file that is open only to read.
    for name in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK"):
        calls.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{name}")))
    for name in ("FIOCLEX", "FIONCLEX", "FIONBIO", "TCGETS"):
        calls.add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, name)))
    calls.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    calls.add_rule(ERRNO(errno.EPERM), "clone", Arg(0, MASKED_EQ, CLONE_THREAD, 0))
    calls.add_rule(ALLOW, "madvise", Arg(2, LT, 100))  # from there on, root can spoil memory
    calls.add_rule(ALLOW, "prlimit64", Arg(2, EQ, 0))  # to read a limit, not to set one
    # asyncio needs a pair of sockets. As streams, they can reach only each other.
    unix_stream = Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    calls.add_rule(ALLOW, "socketpair", *unix_stream)
    calls.load()


def _enter_macos_sandbox(access: Access, scratch: str) -> None:
    """As `sandbox-exec` does, but after this process has imported what is hidden from now on."""

    def beneath(paths: list[str]) -> str:
        return " ".join(f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in paths)

    profile = f"""
        (version 1)
        (deny default)
        (deny process-info*)
        (allow process-info* (target self))
        (allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
                           (sysctl-name {" ".join(map(json.dumps, MACOS_SYSCTLS))}))
        (allow file-read-metadata)
        (allow file-read-data (require-all (vnode-type DIRECTORY)
                                           (require-any {beneath(access.listable)})))
        (allow file-read* file-map-executable {beneath(access.readable)})
        (allow file-read* file-write-data (literal "/dev/null"))
        (allow file-read* file-write* {beneath([scratch])})
    """
    error = ctypes.c_char_p()
    if ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(error)):
        raise OSError(f"macOS refused the sandbox: {error.value!r}")
