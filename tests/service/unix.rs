//! A worker on a Unix socket.

use rustix::process::Signal;

use crate::support::grpc::{Client, ask, counts};
use crate::support::{Folder, Worker, certify};

fn worker(folder: &Folder, flags: &str) -> Worker {
    Worker::start_with(flags, |command| _ = command.current_dir(folder.path("")))
}

#[tokio::test(flavor = "multi_thread")]
async fn our_commands_and_a_stock_client_reach_it() {
    let folder = Folder::new();
    let worker = worker(&folder, "--listen unix:w.sock");
    assert_eq!(worker.address, "unix:w.sock");
    let absolute = format!("unix://{}", folder.path("w.sock").display());
    for address in [&worker.address, &absolute] {
        assert_eq!(folder.run(&format!("queens 8 --server {address}")).exits(0).text(), "92\n");
    }
    folder.run("health --server unix:w.sock").exits(0);
    folder.run("health --server unix:other.sock").fails(3, "unix:other.sock");
    folder.run("health --server unix:").fails(2, "has no path");
    let endpoint = tonic::transport::Endpoint::from_shared(absolute).unwrap();
    let mut client = Client::new(endpoint.connect().await.unwrap());
    assert_eq!(ask(&mut client, counts(&[6])).await.queens[0].solution_count, Some(4));
    assert!(!worker.process.log().contains("anyone who can reach"));
}

#[test]
fn tls_over_it_checks_the_name_localhost() {
    let folder = Folder::new();
    certify(&folder, "worker");
    let _worker =
        worker(&folder, "--listen unix:w.sock --tls-cert worker.pem --tls-key worker.key");
    folder.run("health --server unix:w.sock --tls-ca worker-ca.pem").exits(0);
    folder.run("health --server unix:w.sock").exits(3);
}

#[test]
fn only_a_dead_workers_socket_is_replaced_and_a_stopped_one_leaves_none() {
    let folder = Folder::new();
    folder.write("notes", "keep me");
    folder.run("serve --listen unix:notes").fails(2, "a file that is no socket");
    assert_eq!(folder.read("notes"), b"keep me");
    folder.run("serve --listen unix:").fails(2, "has no path");

    let first = worker(&folder, "--listen unix:w.sock");
    folder.run("serve --listen unix:w.sock").fails(2, "in use");
    folder.run("health --server unix:w.sock").exits(0);
    drop(first);
    assert!(folder.has("w.sock"));

    let mut second = worker(&folder, "--listen unix:w.sock");
    folder.run("health --server unix:w.sock").exits(0);
    second.process.signal(Signal::TERM);
    assert_eq!(second.process.exit_code(), Some(0));
    assert!(!folder.has("w.sock"));
}
