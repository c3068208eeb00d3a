FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --locked --path . --root /out

FROM debian:bookworm-slim
COPY --from=build /out/bin/queenside /usr/local/bin/queenside
USER 65532:65532
ENV QUEENSIDE_LISTEN=0.0.0.0:50051 \
    QUEENSIDE_METRICS_LISTEN=0.0.0.0:9464 \
    QUEENSIDE_LOG_FORMAT=json
EXPOSE 50051 9464
HEALTHCHECK --interval=5s --timeout=3s CMD ["queenside", "health"]
ENTRYPOINT ["queenside"]
CMD ["serve"]
