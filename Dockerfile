FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --locked --path . --root /out

FROM debian:bookworm-slim
# The authorities are for https:// collectors and workers, and curl is for the health check.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/bin/queenside /usr/local/bin/queenside
USER 65532:65532
ENV QUEENSIDE_LISTEN=0.0.0.0:50051 \
    QUEENSIDE_METRICS_LISTEN=0.0.0.0:9464 \
    QUEENSIDE_LOG_FORMAT=json
EXPOSE 50051 9464
# It asks beside the metrics, so it holds for any gRPC port, with TLS and client certificates too.
HEALTHCHECK --interval=5s --timeout=3s \
    CMD curl -fsS --noproxy '*' "http://localhost:${QUEENSIDE_METRICS_LISTEN##*:}/healthz"
ENTRYPOINT ["queenside"]
CMD ["serve"]
