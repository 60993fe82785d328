# From the top of the repository:
#   docker build -f deploy/Dockerfile -t tacit .
#   docker run -p 127.0.0.1:8080:8080 -v tacit:/data -e TACIT_PUBLIC_URL=https://lab.example/tacit tacit
# Keep the 127.0.0.1, so that only a proxy on the host reaches the port.

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --home-dir /data tacit \
    && install -d -o tacit -m 700 /data
COPY --from=build /source/target/release/tacit /usr/local/bin/tacit
USER 10001
WORKDIR /data
ENV TACIT_DATA=/data TACIT_HOST=0.0.0.0 TACIT_PORT=8080 HF_HOME=/data/models
# That proxy's requests come from the network's gateway. Other containers are not trusted: for a proxy in one,
# set its address here, and without a proxy set this to nothing.
ENV TACIT_TRUSTED_PROXY=gateway
VOLUME /data
EXPOSE 8080
# A worker serves no pages: run it with --no-healthcheck.
HEALTHCHECK --timeout=5s CMD curl --fail --silent "http://127.0.0.1:$TACIT_PORT/readyz" || exit 1
ENTRYPOINT ["tacit"]
CMD ["serve"]
