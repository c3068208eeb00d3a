//! Tokens, TLS, origins and hosts.

use crate::support::http::{Http, JSON};
use crate::support::{Folder, Worker, certify, eventually, run};

fn worker(folder: &Folder, flags: &str) -> Worker {
    Worker::start_with(flags, |command| {
        _ = command.current_dir(folder.path("")).env("RUST_LOG", "trace")
    })
}

fn status_for_host(http: &Http, host: &str) -> u16 {
    http.send("GET /openapi.json", &[("host", host)], ()).0.status().as_u16()
}

#[test]
fn a_token_guards_all_that_is_the_workers_own_and_is_never_logged() {
    let folder = Folder::new();
    folder.write("token", "open-sesame\n");
    let worker = worker(&folder, "--http-listen 127.0.0.1:0 --token-file token");
    let http = worker.http();
    for line in ["POST /v1/evaluate", "GET /v1/info", "GET /v1/board.svg?board=startpos"] {
        let send = |token| match line.starts_with("POST") {
            true => http.send(line, &[JSON, ("authorization", token)], "{}"),
            false => http.send(line, &[("authorization", token)], ()),
        };
        send("Bearer open-sesame").has_status(200);
        send("Bearer open-sesame2").refuses(401, "token");
        assert_eq!(send("").header("www-authenticate"), Some("Bearer"));
    }
    for path in ["/", "/page.js", "/openapi.json", "/healthz"] {
        http.get(path).has_status(200);
    }
    assert_eq!(status_for_host(&http, "chess.example"), 200);
    assert_eq!(worker.metric("refusals_total{reason=\"unauthenticated\"}"), 6);
    let load = format!("load --http {} --warmup 0s --duration 100ms", http.address);
    folder.run(&format!("{load} --token-file token")).exits(0);
    folder.run(&load).fails(3, "token");
    assert!(!worker.process.log().contains("sesame"));
}

#[test]
fn tls_and_client_certificates_hold_on_a_port_and_on_a_unix_socket() {
    let folder = Folder::new();
    ["worker", "client"].iter().for_each(|name| certify(&folder, name));
    let tls = "--tls-cert worker.pem --tls-key worker.key --tls-client-ca client-ca.pem";
    let workers = ["127.0.0.1:0", "unix:http.sock"]
        .map(|own| worker(&folder, &format!("--http-listen {own} {tls}")));
    assert!(workers[0].process.log().contains("HTTP at https://"));
    for address in [&workers[0].http().address, "unix:http.sock"] {
        let load = |flags| {
            folder.run(&format!("load --http {address} --warmup 0s --duration 100ms {flags}"))
        };
        load("--tls-ca worker-ca.pem --tls-cert client.pem --tls-key client.key").exits(0);
        load("--tls-ca client-ca.pem").fails(3, "certificate");
        load("--tls-ca worker-ca.pem").exits(3);
        load("").exits(3);
    }
}

#[test]
fn only_named_origins_get_cors_headers() {
    let cors = |http: &Http, line: &str, origin: &str| {
        let reply =
            http.send(line, &[("origin", origin), ("access-control-request-method", "POST")], ());
        let all = reply
            .0
            .headers()
            .iter()
            .filter(|(name, _)| name.as_str().starts_with("access-control"));
        all.map(|(name, value)| format!("{name}: {}\n", value.to_str().unwrap()))
            .collect::<String>()
    };
    let (preflight, ours) = ("OPTIONS /v1/evaluate", "https://app.example");
    let (_closed, closed) = Worker::with_http("");
    let (_open, open) =
        Worker::with_http("--cors-origin http://localhost:3000,HTTPS://App.Example:443/");
    for line in [preflight, "GET /v1/info", "GET /nowhere"] {
        assert_eq!(cors(&closed, line, ours), "");
        assert!(cors(&open, line, ours).contains("allow-origin: https://app.example\n"));
        for foreign in ["https://app.example.org", "http://app.example", "http://localhost", "null"]
        {
            assert_eq!(cors(&open, line, foreign), "");
        }
    }
    assert!(cors(&open, preflight, ours).contains("authorization, content-encoding, content-type"));
    assert_eq!(open.get("/v1/info").header("vary"), Some("origin"));
    let (_any, any) = Worker::with_http("--cors-origin *");
    assert!(cors(&any, preflight, ours).contains(ours));
    for wrong in ["app.example", "https://app.example/play", "https://*.example"] {
        run(&format!("serve --http-listen 127.0.0.1:0 --cors-origin {wrong}"), "")
            .fails(2, "--cors-origin");
    }
}

#[test]
fn on_loopback_a_foreign_host_is_refused_unless_it_is_allowed() {
    let (_worker, http) = Worker::with_http("");
    for host in ["localhost", "LocalHost:8080", "127.0.0.1:1", "[::1]", "[::1]:8080"] {
        assert_eq!(status_for_host(&http, host), 200, "{host}");
    }
    for host in
        ["chess.example", "localhost.example", "127.0.0.1.example:80", "192.0.2.1", "localhost:1@a"]
    {
        assert_eq!(status_for_host(&http, host), 403, "{host}");
    }
    http.send("POST /v1/evaluate", &[JSON, ("host", "chess.example")], "{}")
        .refuses(403, "--allow-host");

    let (_worker, http) = Worker::with_http("--allow-host chess.example");
    let statuses =
        ["Chess.Example:80", "localhost", "other.example"].map(|host| status_for_host(&http, host));
    assert_eq!(statuses, [200, 200, 403]);
    let (_worker, http) = Worker::with_http("--allow-host *");
    assert_eq!(status_for_host(&http, "other.example"), 200);

    let open = Worker::start("--http-listen 0.0.0.0:0");
    let http = Http::new(&open.http().address.replace("0.0.0.0", "127.0.0.1"));
    assert_eq!(status_for_host(&http, "chess.example"), 200);
    eventually(|| open.process.log().contains("anyone who can reach"));
}
