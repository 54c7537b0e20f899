# One static binary and the public certificate authorities; no shell, no libraries, no root.
# The build image has g++ and a static libstdc++, which Luau needs.
FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo rustc --locked --release --package pennant --bin pennant -- -C target-feature=+crt-static -C strip=symbols

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/pennant /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/pennant"]
