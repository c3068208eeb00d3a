#!/bin/sh
# Writes src/queenside/v1 from the contract. Run it with grpcio-tools 1.62 installed: what a newer
# one generates refuses every older protobuf and grpcio.
set -eu
cd "$(dirname "$0")"
python3 -m grpc_tools.protoc -I ../../proto --python_out=src --pyi_out=src --grpc_python_out=src \
    queenside/v1/evaluator.proto
