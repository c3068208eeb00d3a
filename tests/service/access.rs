//! Tokens, TLS and mutual TLS.

use rustix::process::Signal;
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
fn a_token_is_changed_under_load_and_no_call_fails() {
    let folder = Folder::new();
    ["token", "first"].iter().for_each(|name| folder.write(name, "sesame-0"));
    folder.write("spare", "sesame-spare");
    let worker = worker(&folder, "--token-file token --token-file spare");
    let server = format!("--server {}", worker.address);
    let count = |file| folder.run(&format!("queens 8 {server} --token-file {file}")).code;
    let flags = "--unary --batch 1 --rate 20 --warmup 0s --duration 5s --token-file token";
    let mut load = folder.start(&format!("load {server} {flags}"));
    worker.await_metric("tasks_total", |tasks| tasks > 5);
    folder.write("token", "sesame-1");
    assert_eq!((count("token"), count("spare")), (0, 0));
    eventually(|| count("first") == 3);
    assert_eq!(load.exit_code(), Some(0), "{}", load.output());

    folder.write("last", "sesame-1");
    folder.write("token", "two\nlines");
    worker.process.signal(Signal::HUP);
    eventually(|| worker.process.log().contains("the one before stays in use"));
    assert_eq!(count("last"), 0);
    assert!(!worker.process.log().contains("sesame"));
}

#[test]
fn a_new_certificate_is_taken_up_once_its_key_is_there() {
    let folder = Folder::new();
    ["old", "new"].iter().for_each(|name| certify(&folder, name));
    let install =
        |name, kind| folder.write(&format!("own.{kind}"), folder.read(&format!("{name}.{kind}")));
    ["pem", "key"].into_iter().for_each(|kind| install("old", kind));
    let worker = worker(&folder, "--tls-cert own.pem --tls-key own.key");
    let address = worker.address.replace("127.0.0.1", "localhost");
    let is_trusted =
        |name| folder.run(&format!("health --server {address} --tls-ca {name}-ca.pem")).code == 0;
    install("new", "pem");
    eventually(|| worker.process.log().contains("the one before stays in use"));
    assert!(is_trusted("old"));
    install("new", "key");
    eventually(|| is_trusted("new"));
    assert!(!is_trusted("old"));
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
