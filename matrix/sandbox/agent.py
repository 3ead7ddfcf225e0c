"""Process 1 of a cell. It opens files, binds listeners and starts processes for the worker outside.

A request is `[operation, *arguments]` in marshal's format. A reply, which the worker cannot trust, is
a Python literal. Descriptors travel beside both.

It starts once for every cell, and `json`, `signal` and `socket` would double the time that takes,
so it uses the built-in modules beneath them.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import resource
import select
import stat
import sys

MAX_MESSAGE = 200_000
MAX_LISTED = 1000
# File systems and their sizes. Codex's daemon copies the whole release into its home.
SCRATCH = {"/home": 1024 << 20, "/work": 512 << 20, "/tmp": 512 << 20, "/dev/shm": 64 << 20}


class Agent:
    """The operations that the worker can ask for, one method each."""

    def __init__(self) -> None:
        self.received: list[int] = []
        self.to_send: list[int] = []
        self.exit_pipes: dict[int, int] = {}

    def listen(self, port: int) -> None:
        listener = _socket.socket()
        listener.bind(("127.0.0.1", port))
        listener.listen(128)
        self.to_send.append(listener.detach())

    def open(self, path: str, flags: int, mode: int) -> None:
        if flags & os.O_CREAT:
            self.mkdir(os.path.dirname(path))
        self.to_send.append(os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY, mode))

    def mkdir(self, path: str) -> None:
        os.makedirs(path, exist_ok=True)

    def symlink(self, target: str, path: str) -> None:
        self.mkdir(os.path.dirname(path))
        os.symlink(target, path)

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
        os.environ["PATH"] = environment.get("PATH", "")
        pid = os.posix_spawnp(
            argv[0],
            argv,
            environment,
            file_actions=[(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)],
            setsid=True,
            # Signals that our ancestors ignore or block, as `nohup` and `&` do, would change verdicts.
            setsigdef=_signal.valid_signals() - {_signal.SIGKILL, _signal.SIGSTOP},
            setsigmask=(),
        )
        self.exit_pipes[pid] = os.dup(exit_pipe)
        return pid

    def kill(self, pid: int, number: int, group: bool) -> None:
        if pid in self.exit_pipes:
            os.kill(-pid if group else pid, number)

    def busy(self) -> bool:
        """Whether any thread in the cell is running, waiting for a core or waiting for the disk."""
        for pid in os.listdir("/proc"):
            try:
                for thread in os.listdir(f"/proc/{pid}/task") if pid.isdigit() and pid != "1" else ():
                    with open(f"/proc/{pid}/task/{thread}/stat", "rb") as status:
                        if status.read().rpartition(b") ")[2][:1] in (b"R", b"D"):
                            return True
            except OSError:
                return True  # it ended just now, which is activity too
        return False

    def finish(self) -> tuple[float, list[str]]:
        """End every process. Returns their CPU seconds, and the file systems that they filled."""
        while self.reap(block=False):
            try:
                os.kill(-1, _signal.SIGKILL)
            except ProcessLookupError:
                break
            self.reap(block=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime, [path for path in SCRATCH if not os.statvfs(path).f_bavail]

    def reap(self, *, block: bool) -> bool:
        """Report the children that have ended. Returns whether any are left."""
        while True:
            try:
                pid, status = os.waitpid(-1, 0 if block else os.WNOHANG)
            except ChildProcessError:
                return False
            if pid in self.exit_pipes:
                self.tell(self.exit_pipes.pop(pid), os.waitstatus_to_exitcode(status))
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
        rights = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, fd.to_bytes(4, sys.byteorder)) for fd in self.to_send]
        channel.sendmsg([ascii(reply).encode()], rights)
        for descriptor in self.received + self.to_send:
            os.close(descriptor)
        self.to_send = []
        return True


def main() -> None:
    if os.getpid() != 1:
        sys.exit("The agent runs only as process 1 of a cell.")
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    channel = _socket.socket(fileno=0)
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    _signal.set_wakeup_fd(wake)
    _signal.signal(_signal.SIGCHLD, lambda *_: None)
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)  # process 1 is immune to signals that it does not handle
    agent = Agent()
    while True:
        ready, _, _ = select.select([channel.fileno(), woken], [], [])
        if woken in ready:
            os.read(woken, 4096)
            agent.reap(block=False)
        if channel.fileno() in ready and not agent.answer(channel):
            os._exit(0)


if __name__ == "__main__":
    main()
