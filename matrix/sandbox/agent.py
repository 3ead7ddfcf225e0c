"""Process 1 of a cell. It opens files, binds listeners and starts processes for the worker outside.

A request is `[operation, *arguments]` in marshal's format. A reply, which the worker cannot trust, is
JSON. Descriptors travel beside both.

It starts once for every cell, and `json`, `signal` and `socket` would double the time that takes,
so it uses the built-in modules beneath them.
"""

import _json
import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import resource
import select
import stat
import sys
import time
import warnings  # noqa: F401 (`execvpe` would import it again after every fork)

MAX_MESSAGE = 200_000
MAX_LISTED = 1000
# File systems and their sizes. Codex's daemon copies the whole release into its home.
SCRATCH = {"/home": 1024 << 20, "/work": 512 << 20, "/tmp": 512 << 20, "/dev/shm": 64 << 20}
# A turn takes about ten processes and 300 MiB.
MAX_PROCESSES = 512
MAX_THREADS = 8192
MAX_MEMORY = 4096 << 20
_WATCH_SECONDS = 0.25
# The signals that a process brings on itself. Codex ends its own helpers with others.
CRASH_SIGNALS = (_signal.SIGSEGV, _signal.SIGBUS, _signal.SIGILL, _signal.SIGFPE, _signal.SIGABRT)


class Agent:
    """The operations that the worker can ask for, one method each."""

    def __init__(self) -> None:
        self.received: list[int] = []
        self.to_send: list[int] = []
        self.exit_pipes: dict[int, int] = {}
        self.limit_reached = ""
        self.orphan_crashes: list[int] = []

    def listen(self, port: int) -> None:
        listener = _socket.socket()
        listener.bind(("127.0.0.1", port))
        listener.listen(128)
        self.to_send.append(listener.detach())

    def open(self, path: str, flags: int, mode: int) -> None:
        if flags & os.O_CREAT:
            self.mkdir(os.path.dirname(path))
        self.to_send.append(os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY, mode))

    def terminal(self) -> None:
        self.to_send += os.openpty()

    def mkdir(self, path: str) -> None:
        os.makedirs(path, exist_ok=True)

    def symlink(self, target: str, path: str) -> None:
        self.mkdir(os.path.dirname(path))
        os.symlink(target, path)
        os.utime(path, (0, time.time()), follow_symlinks=False)

    def followed(self, link: str) -> bool:
        """Whether anything has gone through a link that `symlink` made, which moves its access time."""
        return os.lstat(link).st_atime > 0

    def kind(self, path: str) -> str | None:
        if not os.path.lexists(path):
            return None
        kinds = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
        return kinds.get(stat.S_IFMT(os.lstat(path).st_mode), "other")

    def walk(self, top: str) -> list[str]:
        found: list[str] = []
        for parent, folders, files in os.walk(top):
            found += (os.path.relpath(os.path.join(parent, name), top) for name in folders + files)
            if len(found) > MAX_LISTED:
                raise OSError(f"{top} holds more than {MAX_LISTED} entries")
        return sorted(found)

    def spawn(self, argv: list[str], environment: dict[str, str], cwd: str) -> int:
        *streams, exit_pipe = self.received
        os.chdir(cwd)
        failure, report_failure = os.pipe()
        pid = os.fork()
        if pid == 0:
            try:
                _become(argv, environment, streams)
            except OSError as error:
                os.write(report_failure, b"%d" % (error.errno or 0))
            finally:
                os._exit(127)
        os.close(report_failure)
        with open(failure, "rb") as pipe:
            if errno := pipe.read():
                raise OSError(int(errno), os.strerror(int(errno)), argv[0])
        self.exit_pipes[pid] = os.dup(exit_pipe)
        return pid

    def kill(self, pid: int, number: int, group: bool) -> None:
        if pid in self.exit_pipes:
            os.kill(-pid if group else pid, number)

    def busy(self) -> bool:
        """Whether any thread in the cell is running, waiting for a core or waiting for the disk."""
        for pid in _processes():
            try:
                for thread in os.listdir(f"/proc/{pid}/task"):
                    if _read_small(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2][:1] in (b"R", b"D"):
                        return True
            except OSError:
                return True  # it ended just now, which is activity too
        return False

    def peaks(self) -> list[tuple[str, int]]:
        """The name of each living process, and the most kilobytes of memory that it has held."""
        found = []
        for pid in _processes():
            try:
                with open(f"/proc/{pid}/status") as status:
                    fields = dict(line.split(":", 1) for line in status)
            except OSError:
                continue  # it ended just now
            if "VmHWM" in fields:
                found.append((fields["Name"].strip(), int(fields["VmHWM"].split()[0])))
        return found

    def occupied(self) -> bool:
        return bool(_processes())

    def enforce_limits(self) -> None:
        if limit := _passed_limit():
            self.limit_reached = limit
            _kill_all()

    def finish(self) -> tuple[float, list[str], list[int]]:
        """End every process. Returns their CPU seconds, the limits that they reached, and how any orphans crashed."""
        self.reap(block=False)
        while self.exit_pipes:  # what dies from here on dies by our hand
            os.close(self.exit_pipes.popitem()[1])
        while self.reap(block=False) and _kill_all():
            self.reap(block=True)
        limits = [f"reached its limit of {self.limit_reached}"] if self.limit_reached else []
        for path, size in SCRATCH.items():
            if not os.statvfs(path).f_bavail:
                limits.append(f"filled {path}, which holds {size >> 20} MiB")
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime, limits, self.orphan_crashes

    def reap(self, *, block: bool) -> bool:
        """Report the children that have ended. Returns whether any are left."""
        while True:
            try:
                pid, status = os.waitpid(-1, 0 if block else os.WNOHANG)
            except ChildProcessError:
                return False
            exit_code = os.waitstatus_to_exitcode(status)
            if pid in self.exit_pipes:
                self.tell(self.exit_pipes.pop(pid), exit_code)
            elif -exit_code in CRASH_SIGNALS:
                self.orphan_crashes.append(-exit_code)
            if block or not pid:
                return True

    def tell(self, exit_pipe: int, exit_code: int) -> None:
        try:
            os.write(exit_pipe, b"%d" % exit_code)
        except BrokenPipeError:
            pass  # the worker stopped listening, as it does after a flood of output
        finally:
            os.close(exit_pipe)

    def answer(self, channel: _socket.socket) -> bool:
        request, attached, _, _ = channel.recvmsg(MAX_MESSAGE, _socket.CMSG_LEN(16), _socket.MSG_CMSG_CLOEXEC)
        if not request:
            return False
        self.received = [descriptor for *_, packed in attached for descriptor in memoryview(packed).cast("i")]
        operation, *arguments = marshal.loads(request)
        try:
            reply = {"value": getattr(self, operation)(*arguments)}
        except OSError as error:
            reply = {"error": error.args, "path": error.filename}
        packed = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in self.to_send)
        rights = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)] if packed else []
        channel.sendmsg([_as_json(reply).encode()], rights)
        for descriptor in self.received + self.to_send:
            os.close(descriptor)
        self.to_send = []
        return True


def _become(argv: list[str], environment: dict[str, str], streams: list[int]) -> None:
    """Turn this forked process into the command. Some Pythons' `posix_spawn` cannot start a session."""
    if os.isatty(streams[0]):
        os.login_tty(os.dup(streams[0]))
    else:
        os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    # Signals that our ancestors ignore or block, as `nohup` and `&` do, would change verdicts.
    for number in _signal.valid_signals() - {_signal.SIGKILL, _signal.SIGSTOP}:
        _signal.signal(number, _signal.SIG_DFL)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    os.execvpe(argv[0], argv, environment)


def _as_json(value: object) -> str:
    if isinstance(value, str):
        return _json.encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{_as_json(key)}:{_as_json(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_as_json, value)) + "]"
    return "null" if value is None else repr(value).lower()


def _processes() -> list[str]:
    return [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]


def _read_small(path: str) -> bytes:
    """A waiting cell reads a file for each thread 25 times a second, and `open` would add two thirds to that."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 4096)
    finally:
        os.close(descriptor)


def _passed_limit() -> str:
    """The limit that the cell's processes have passed together, or nothing."""
    processes = _processes()
    if len(processes) > MAX_PROCESSES:
        return f"{MAX_PROCESSES} processes"
    threads = private_pages = 0
    for pid in processes:
        try:
            threads += len(os.listdir(f"/proc/{pid}/task"))
            _, resident, shared, *_ = map(int, _read_small(f"/proc/{pid}/statm").split())
        except OSError:
            continue  # it ended just now
        private_pages += resident - shared
    if threads > MAX_THREADS:
        return f"{MAX_THREADS} threads"
    return f"{MAX_MEMORY >> 20} MiB of memory" if private_pages * resource.getpagesize() > MAX_MEMORY else ""


def _limit_threads() -> None:
    """Hold a fork bomb between two looks at the cell. Kernels before 5.14 would count the whole user's threads."""
    major, minor = os.uname().release.split(".")[:2]
    _, hard = resource.getrlimit(resource.RLIMIT_NPROC)
    backstop = 2 * MAX_THREADS
    if (int(major), int(minor)) >= (5, 14) and (hard == resource.RLIM_INFINITY or hard > backstop):
        resource.setrlimit(resource.RLIMIT_NPROC, (backstop, backstop))


def _kill_all() -> bool:
    """Returns whether there was anything to kill."""
    try:
        os.kill(-1, _signal.SIGKILL)
    except ProcessLookupError:
        return False
    return True


def main() -> None:
    if os.getpid() != 1:
        sys.exit("The agent runs only as process 1 of a cell.")
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _limit_threads()
    channel = _socket.socket(fileno=0)
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    _signal.set_wakeup_fd(wake)
    _signal.signal(_signal.SIGCHLD, lambda *_: None)
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)  # process 1 is immune to signals that it does not handle
    agent = Agent()
    watched = time.monotonic()
    while True:
        ready, _, _ = select.select([channel.fileno(), woken], [], [], _WATCH_SECONDS)
        if time.monotonic() - watched >= _WATCH_SECONDS:
            agent.enforce_limits()
            watched = time.monotonic()
        if woken in ready:
            os.read(woken, 4096)
            agent.reap(block=False)
        if channel.fileno() in ready and not agent.answer(channel):
            os._exit(0)


if __name__ == "__main__":
    main()
