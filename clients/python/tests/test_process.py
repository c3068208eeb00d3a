"""What the package does to its process: imports, signals, forks and the end of the interpreter."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import queenside


def run(code, *words, **options):
    command = [sys.executable, "-c", textwrap.dedent(code), *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def output_of(code, *words, **options):
    outcome = run(code, *words, **options)
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stdout.strip()


def test_grpc_and_pyarrow_are_loaded_only_when_they_are_needed():
    code = """
        import sys, queenside
        loaded = lambda: print(*(name in sys.modules for name in ("grpc", "pyarrow")))
        queenside.Position([list("k......K")] + [["."] * 8] * 7).legal_moves()
        loaded()
        queenside.evaluate(["startpos"]), queenside.count_queens(4), queenside.planes([])
        loaded()
    """
    assert output_of(code).split() == ["False", "False", "False", "True"]


def test_the_client_alone_says_what_to_install(tmp_path):
    without_extension = shutil.ignore_patterns("_native*")
    shutil.copytree(
        Path(queenside.__file__).parent, tmp_path / "queenside", ignore=without_extension
    )
    code = """
        from queenside import *
        with Client() as client:
            print(client.find_queens(4))
        from queenside import Position
    """
    outcome = run(code, cwd=tmp_path)
    assert outcome.stdout.strip() in ("[1, 3, 0, 2]", "[2, 0, 3, 1]")
    assert "ImportError" in outcome.stderr and "pip install ." in outcome.stderr


ENDLESS = [
    "q.count_queens(24)",
    "q.evaluate(['startpos'], perft=12)",
    "q.evaluate(['startpos'] * 1000, perft=12)",
    "q.evaluate(itertools.repeat('startpos'), columns=['verdict'], mate=2)",
    "q.scan(sys.argv[1], perft=12).read_all()",
    "q.masks(['startpos moves' + ' Nf3 Nf6 Ng1 Ng8' * 200] * 10**5)",
]


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_the_work_while_other_threads_run(call, tmp_path):
    (tmp_path / "one.fen").write_text("startpos\n")
    code = f"""
        import itertools, os, signal, sys, threading, time, queenside as q
        q.evaluate(["startpos"] * 100), q.masks([]), q.scan
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call}
        except KeyboardInterrupt as error:
            kept = error
            while (before := time.process_time(), time.sleep(0.2)):
                if time.process_time() - before < 0.02:
                    sys.exit(print("idle"))
    """
    assert output_of(code, tmp_path / "one.fen") == "idle"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_every_call_works_in_a_child_of_a_busy_parent(method, data, tmp_path):
    script = """
        import multiprocessing, sys, threading, queenside as q

        def work(position):
            rows = q.scan(sys.argv[2]).read_all().num_rows
            mates = q.evaluate([position] * 100, mate=1)["mate_in"][99].as_py()
            return rows, mates, q.count_queens(9), int(q.masks([position]).sum())

        if __name__ == "__main__":
            position = q.Position("startpos moves f3 e5 g4")
            expected, unread = work(position), q.scan(sys.argv[2])
            threading.Thread(target=q.count_queens, args=(24,), daemon=True).start()
            with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
                assert pool.map(work, [position] * 4) == [expected] * 4
            print(expected[1:])
    """
    (tmp_path / "loader.py").write_text(textwrap.dedent(script))
    command = [sys.executable, tmp_path / "loader.py", method, data / "files/wac.epd"]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (outcome.returncode, outcome.stdout) == (0, "(1, 352, 30)\n"), outcome.stderr


def test_rows_from_before_a_fork_raise_in_the_child(data):
    code = """
        import os, sys, queenside as q
        readers = q.scan(sys.argv[1]), q.iter_evaluate(["startpos"] * 100_000)
        next(readers[1])
        if os.fork():
            sys.exit(os.wait()[1])
        for reader in readers:
            try:
                next(reader)
            except q.Error as error:
                print("before a fork" in str(error))
    """
    assert output_of(code, data / "files/wac.epd").split() == ["True", "True"]


def test_the_program_in_the_extension_has_exit_codes_and_dies_of_ctrl_c():
    program = "from queenside._program import main; main()"
    assert "92" in output_of(program, "queens", "8")
    assert run(program, "eval", input="junk\n").returncode == 1
    command = [sys.executable, "-c", program, "eval"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    usual = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, bufsize=0, **pipes, **usual) as process:
        process.stdin.write(b"startpos\n")
        assert b"safe" in process.stdout.readline()
        os.kill(process.pid, signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
