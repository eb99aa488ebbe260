# Build from the repository's root: docker build -f examples/deploy/Dockerfile .
FROM rust:1.95-bookworm AS build
COPY . /source
RUN cargo install --locked --path /source/server --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* && useradd --system abiline && install -d -o abiline /data
COPY --from=build /usr/local/bin/abiline /usr/local/bin/
USER abiline
ENV ABILINE_DATA_DIR=/data ABILINE_LISTEN=0.0.0.0:8470
EXPOSE 8470
ENTRYPOINT ["abiline"]
CMD ["serve"]
