"""Restarts, refusals and silence, for a stock client and for ours."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import queenside
from queenside.v1 import evaluator_pb2 as pb
from queenside.v1 import evaluator_pb2_grpc as rpc

LONG_COUNT = pb.EvaluateRequest(queens=[pb.QueensTask(n=22)], task_timeout={"seconds": 2})


def test_restarting_every_worker_by_the_recipe_fails_no_call_of_a_stock_client(serve):
    first, second = serve(), serve()
    options = [("grpc.lb_policy_name", "round_robin"), ("grpc.default_authority", "queenside")]
    stub = rpc.EvaluatorServiceStub(
        grpc.insecure_channel(f"ipv4:{first.address},{second.address}", options)
    )
    request, done = pb.EvaluateRequest(boards=["startpos"]), threading.Event()

    def keep_calling(call):
        counts = []
        while not done.is_set():
            counts += call().boards[0].legal_move_counts
        return counts

    calls = [
        lambda: stub.Evaluate(request, timeout=30),
        lambda: [*stub.EvaluateStream(iter([request]), timeout=30)][-1],
    ]
    with ThreadPoolExecutor() as pool, grpc.insecure_channel(first.address) as own:
        callers = [pool.submit(keep_calling, call) for call in calls * 2]
        try:
            long = rpc.EvaluatorServiceStub(own).EvaluateStream(iter([LONG_COUNT]))
            next(long)
            for worker in (first, second):
                stopped = time.monotonic()
                worker.process.send_signal(signal.SIGTERM)
                assert worker is second or [*long][-1].batch_complete
                assert worker.process.wait() == 0
                serve("--listen", worker.address)
                if worker is first:
                    time.sleep(time.monotonic() - stopped + 2)
        finally:
            done.set()
        assert all(set(caller.result()) == {20} for caller in callers)


def test_grpc_targets_are_addresses(serve):
    address = serve().address
    for target in (f"dns:///{address}", f"ipv4:{address},{address}"):
        with queenside.Client(target) as client:
            assert client.count_queens(8) == 92


@pytest.fixture
def proxy(serve):
    """Starts a server that answers pings, and lets `gate` hold up or refuse each call."""
    worker = rpc.EvaluatorServiceStub(grpc.insecure_channel(serve().address))
    server = grpc.server(ThreadPoolExecutor(8))

    def start(gate, unary_gate=None):
        class Proxy(rpc.EvaluatorServiceServicer):
            def GetInfo(self, request, context):
                return worker.GetInfo(request)

            def Evaluate(self, request, context):
                (unary_gate or gate)(context)
                return worker.Evaluate(request)

            def EvaluateStream(self, requests, context):
                gate(context)
                yield from worker.EvaluateStream(requests)

        rpc.add_EvaluatorServiceServicer_to_server(Proxy(), server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        return f"127.0.0.1:{port}"

    yield start
    server.stop(0)


@pytest.mark.parametrize("options", [{}, {"perft": 1}])
def test_a_silent_call_is_sent_again(proxy, options):
    calls = []

    def freeze(context):
        calls.append(context)
        while len(calls) <= 3 and context.is_active():
            time.sleep(0.01)

    with queenside.Client(proxy(freeze), silence_timeout=0.3) as client:
        assert client.evaluate(["startpos"], **options)["legal_moves"].to_pylist() == [20]
    assert len(calls) >= 4


def test_pushback_is_obeyed(proxy):
    times, pushbacks = [], ["500", None, None, "-1"]

    def refuse(context):
        times.append(time.monotonic())
        if pushback := pushbacks.pop(0):
            context.set_trailing_metadata([("grpc-retry-pushback-ms", pushback)])
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "busy")

    with queenside.Client(proxy(refuse)) as client:
        assert client.evaluate(["startpos"]).num_rows == 1
        with pytest.raises(queenside.Unavailable, match="busy"):
            client.evaluate(["startpos"])
    # The first call that gets through asks for the plan.
    assert len(times) == 4
    assert times[1] - times[0] >= 0.5


def test_a_worker_that_answers_our_other_calls_is_waited_for(proxy):
    is_full = threading.Event()
    is_full.set()

    def refuse(context):
        if is_full.is_set():
            context.set_trailing_metadata([("grpc-retry-pushback-ms", "20")])
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "busy")

    address = proxy(refuse, unary_gate=lambda context: None)
    with queenside.Client(address, retry_for=1) as client, ThreadPoolExecutor() as pool:
        refused, end = pool.submit(client.evaluate, ["startpos"], perft=1), time.monotonic() + 2
        while time.monotonic() < end:
            client.evaluate(["startpos"])
        is_full.clear()
        assert refused.result()["perft"].to_pylist() == [20]


def test_an_older_worker_is_refused_or_left_out(serve):
    class Older(rpc.EvaluatorServiceServicer):
        def GetInfo(self, request, context):
            return pb.GetInfoResponse(version="0.2.0")

    server = grpc.server(ThreadPoolExecutor(2))
    rpc.add_EvaluatorServiceServicer_to_server(Older(), server)
    older = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    with pytest.raises(queenside.Unavailable, match="upgrade the workers first"):
        queenside.Client(older)
    with pytest.warns(match="upgrade the workers first"):
        client = queenside.Client([older, serve().address])
    with client:
        assert client.evaluate(["startpos"])["legal_moves"].to_pylist() == [20]
    server.stop(0)
