# From the repository's root: docker build --file deploy/Dockerfile --tag dakik .

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=${VERSION}" -o /dakik ./cmd/dakik

FROM debian:bookworm-slim

# PostgreSQL is for the built-in database, whose folder only the same major version can open. It needs no cluster of Debian's.
RUN mkdir /etc/postgresql-common \
    && echo 'create_main_cluster = false' > /etc/postgresql-common/createcluster.conf \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates curl postgresql-15 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/dakik --no-create-home dakik \
    && install --directory --owner dakik --group dakik --mode 700 /var/lib/dakik

COPY --from=build /dakik /usr/local/bin/dakik

USER 10001
ENV DAKIK_LISTEN=0.0.0.0:8080 DAKIK_DATA_DIR=/var/lib/dakik DAKIK_LOG_FORMAT=json
VOLUME /var/lib/dakik
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=1m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["dakik"]
CMD ["serve"]
