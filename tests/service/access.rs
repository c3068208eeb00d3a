//! Tokens, TLS and mutual TLS.

use tonic::Code;

use crate::support::grpc::counts;
use crate::support::{Folder, Worker, certify, eventually};

fn worker(folder: &Folder, flags: &str) -> Worker {
    Worker::start_with(flags, |command| {
        _ = command.current_dir(folder.path("")).env("RUST_LOG", "trace")
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_guards_everything_but_health_and_is_never_logged() {
    let folder = Folder::new();
    folder.write("right", "open-sesame\n");
    folder.write("wrong", "open-sesame2");
    let worker = worker(&folder, "--token-file right");
    let run = |words| folder.run(&format!("{words} --server {}", worker.address));
    assert_eq!(run("queens 8 --token-file right").exits(0).text(), "92\n");
    run("queens 8 --token-file wrong").fails(3, "token");
    run("queens 8").fails(3, "token");
    run("health").exits(0);
    assert_eq!(
        worker.client().await.evaluate(counts(&[8])).await.unwrap_err().code(),
        Code::Unauthenticated
    );
    assert!(!worker.process.log().contains("sesame") && !worker.metrics().contains("sesame"));
}

#[test]
fn tls_checks_the_worker_and_mutual_tls_the_client_too() {
    let folder = Folder::new();
    ["worker", "client"].iter().for_each(|name| certify(&folder, name));
    let one_way = worker(&folder, "--tls-cert worker.pem --tls-key worker.key");
    let mutual =
        worker(&folder, "--tls-cert worker.pem --tls-key worker.key --tls-client-ca client-ca.pem");
    let count = |worker: &Worker, flags| {
        folder.run(&format!("queens 8 --server {} {flags}", worker.address))
    };

    assert_eq!(count(&one_way, "--tls-ca worker-ca.pem").exits(0).text(), "92\n");
    count(&one_way, "--tls-ca client-ca.pem").fails(3, "certificate");
    count(&one_way, "").fails(3, "cannot use the worker");
    count(&mutual, "--tls-ca worker-ca.pem --tls-cert client.pem --tls-key client.key").exits(0);
    count(&mutual, "--tls-ca worker-ca.pem --tls-cert worker.pem --tls-key worker.key").exits(3);
    count(&mutual, "--tls-ca worker-ca.pem").exits(3);

    let authority = worker(&folder, "--tls-cert worker-ca.pem --tls-key worker-ca.key");
    count(&authority, "--tls-ca worker-ca.pem").fails(3, "CA:FALSE");

    folder.write("empty", "\n");
    folder.run("serve --tls-cert worker.pem --tls-key client.key").fails(2, "client.key");
    folder.run("serve --tls-cert empty --tls-key worker.key").fails(2, "empty");
    folder.run("serve --tls-cert worker.pem").fails(2, "--tls-key");
    folder.run("serve --token-file empty").fails(2, "empty");
    folder.run("serve --token-file missing").fails(2, "missing");
}

#[test]
fn an_open_address_with_no_access_control_gets_a_warning() {
    let open = Worker::start("--listen 0.0.0.0:0");
    eventually(|| open.process.log().contains("anyone who can reach"));
}
