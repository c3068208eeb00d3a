"""A stock grpcio client, freshly generated from the contract, with none of our Python."""

import subprocess
import sys
from pathlib import Path

from google.protobuf import descriptor_pb2

from queenside.v1 import evaluator_pb2

ROOT = Path(__file__).parents[3]

SCRIPT = """
import collections, sys, grpc
from queenside.v1 import evaluator_pb2 as pb, evaluator_pb2_grpc as rpc

boards = ["startpos", "junk", "startpos moves f3 e5 g4 Qh4"] * 2000
queens = [pb.QueensTask(n=n) for n in (8, 99, 12)]
requests = (pb.EvaluateRequest(batch_id=id, boards=boards, queens=queens) for id in range(20))
answers = collections.defaultdict(list)
stub = rpc.EvaluatorServiceStub(grpc.insecure_channel(sys.argv[1]))
for response in stub.EvaluateStream(requests):
    found = answers[response.batch_id]
    for run in response.boards:
        found += [(0, *pair) for pair in enumerate(run.verdicts, run.first_index)]
    found += [(1, result.index, result.solution_count) for result in response.queens]

verdicts = [pb.VERDICT_SAFE, pb.VERDICT_ERROR, pb.VERDICT_CHECKMATE] * 2000
expected = [(0, *pair) for pair in enumerate(verdicts)] + [(1, 0, 92), (1, 1, 0), (1, 2, 14200)]
assert {id: sorted(found) for id, found in answers.items()} == dict.fromkeys(range(20), expected)
"""


def protoc(*flags):
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", *flags]
    subprocess.run([*command, "queenside/v1/evaluator.proto"], check=True)


def test_mixed_batches_are_answered_once(serve, tmp_path):
    protoc(f"--python_out={tmp_path}", f"--grpc_python_out={tmp_path}")
    (tmp_path / "queenside/__init__.py").touch()
    subprocess.run([sys.executable, "-c", SCRIPT, serve().address], cwd=tmp_path, check=True)


def test_our_generated_modules_are_current(tmp_path):
    protoc(f"--descriptor_set_out={tmp_path / 'set'}")
    (fresh,) = descriptor_pb2.FileDescriptorSet.FromString((tmp_path / "set").read_bytes()).file
    for field in (field for message in fresh.message_type for field in message.field):
        field.ClearField("json_name")
    assert (
        descriptor_pb2.FileDescriptorProto.FromString(evaluator_pb2.DESCRIPTOR.serialized_pb)
        == fresh
    )


def test_our_generated_modules_ask_for_no_newer_runtime_than_the_package_does():
    for module in Path(evaluator_pb2.__file__).parent.glob("evaluator_pb2*.py"):
        text = module.read_text()
        assert "runtime_version" not in text and "GRPC_GENERATED_VERSION" not in text, module.name
