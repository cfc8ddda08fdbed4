# docs/reference/server.md says how to run this. Both stages are of one Debian release, since the binary links to its glibc.
FROM golang:1.26-bookworm AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# Go reads the version from .git. This is for a source tree that has none.
ARG VERSION
RUN CGO_ENABLED=1 go build -trimpath -ldflags "-s -w -X main.givenVersion=$VERSION" -o /docket ./cmd/docket

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /docket /usr/local/bin/
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home docket && install -d -o 10001 -g 10001 -m 700 /data
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
ENV DOCKET_DB=/data/docket.db DOCKET_LISTEN=0.0.0.0:7070
EXPOSE 7070
ENTRYPOINT ["docket"]
CMD ["serve"]
