//! The files that deploy a fleet, with the real programs that read them.

use std::net::{TcpListener, TcpStream};
use std::process::Command;

use rustix::process::Signal;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tonic::Code;

use crate::support::grpc::*;
use crate::support::http::Http;
use crate::support::{CHECK, Folder, Outcome, Process, Worker, eventually, finish, program, run};

fn tool(words: &str) -> Command {
    let mut words = words.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

fn run_tool(words: &str, input: &str) -> Outcome {
    finish(&mut tool(words), input.as_bytes()).exits(0)
}

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

/// Copies a file of `deploy/` with other addresses, and returns the copy's path.
fn readdressed(folder: &Folder, name: &str, changes: &[(&str, String)]) -> String {
    let mut text =
        std::fs::read_to_string(format!("{}/deploy/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    for (old, new) in changes {
        assert!(text.contains(old), "{name} has no {old}");
        text = text.replace(old, new);
    }
    folder.write(name, text);
    folder.path(name).display().to_string()
}

struct Nginx(Process);

/// Killing it would leave its children behind.
impl Drop for Nginx {
    fn drop(&mut self) {
        self.0.signal(Signal::TERM);
        self.0.exit_code();
    }
}

/// With the flags that it has in the Compose file.
fn worker(flags: &str) -> Worker {
    Worker::start_with(flags, |command| {
        command.envs([("QUEENSIDE_HTTP_LISTEN", "127.0.0.1:0"), ("QUEENSIDE_ALLOW_HOST", "nginx")]);
    })
}

/// With its address for gRPC, and a client of that for HTTP.
fn nginx(folder: &Folder, workers: &[Worker; 2]) -> (Nginx, String, Http) {
    let (address, http) = (free_address(), Http::new(&free_address()));
    let both = |address: fn(&Worker) -> String| {
        workers.each_ref().map(address).join(" resolve max_fails=0; server ")
    };
    let temporary = folder.path("temporary").display().to_string();
    let config = readdressed(
        folder,
        "nginx.conf",
        &[
            ("worker:50051", both(|worker| worker.address.clone())),
            ("worker:8080", both(|worker| worker.http().address)),
            ("resolver 127.0.0.11", format!("resolver {}", free_address())),
            (
                "access_log off;",
                format!(
                    "access_log off; client_body_temp_path {temporary}; proxy_temp_path {temporary};"
                ),
            ),
            ("listen 50051", format!("listen {address}")),
            ("listen 8080", format!("listen {}", http.address)),
        ],
    );
    let mut command = tool(&format!("nginx -e stderr -c {config} -g"));
    // Only for root does the user matter, and then the usual one may not exist.
    command.arg(format!("daemon off; user root; pid {};", folder.path("nginx.pid").display()));
    let nginx = Nginx(Process::start(command));
    eventually(|| TcpStream::connect(&address).is_ok());
    (nginx, address, http)
}

#[test]
#[ignore = "needs docker-compose"]
fn the_compose_file_is_valid_and_publishes_only_loopback_ports() {
    let config: Value = serde_json::from_str(
        run_tool("docker-compose --profile load config --format json", "").text(),
    )
    .unwrap();
    let services = config["services"].as_object().unwrap();
    assert_eq!(services.len(), 6);
    assert_eq!(services["nginx"]["ports"][1]["target"], 8080);
    for (name, service) in services {
        assert!(
            service["ports"]
                .as_array()
                .into_iter()
                .flatten()
                .all(|port| port["host_ip"] == "127.0.0.1"),
            "{name}"
        );
        assert!(service["healthcheck"].is_object(), "{name}");
        for volume in service["volumes"].as_array().into_iter().flatten() {
            assert!(std::path::Path::new(volume["source"].as_str().unwrap()).is_file(), "{volume}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs nginx"]
async fn behind_nginx_a_worker_that_stops_under_load_loses_nothing() {
    let (folder, mut workers) = (Folder::new(), [(); 2].map(|()| worker("")));
    let (_nginx, address, _) = nginx(&folder, &workers);
    let mut client = Client::new(
        tonic::transport::Channel::from_shared(format!("http://{address}"))
            .unwrap()
            .connect()
            .await
            .unwrap(),
    );
    assert_eq!(
        client.evaluate(boards(&[CHECK]).mate_in(999)).await.unwrap_err().code(),
        Code::OutOfRange
    );
    run(&format!("health --server {address}"), "").exits(0);

    folder.write(
        "in.txt",
        (0..60_000)
            .map(|number| format!("7k/8/8/8/8/8/8/KR6 w - - 0 {number}\n"))
            .collect::<String>(),
    );
    folder.run("eval in.txt --perft 3 --fen -o whole.csv").exits(0);
    let mut eval = folder
        .start(&format!("eval in.txt --perft 3 --fen -o out.csv --streams 4 --server {address}"));
    let mut load =
        folder.start(&format!("load --duration 3s --warmup 0s --format json --server {address}"));
    for worker in &workers {
        worker.await_metric("tasks_total{kind=\"board\"", |tasks| tasks > 100_000);
    }
    workers[0].process.signal(Signal::TERM);
    assert_eq!(workers[0].process.exit_code(), Some(0));

    assert_eq!(eval.exit_code(), Some(0), "{}", eval.log());
    assert!(folder.read("out.csv") == folder.read("whole.csv"));
    let report: Value = serde_json::from_str(&load.output()).unwrap();
    assert_eq!(report["wrong"], 0);
    assert!(
        report["errors_by_code"].as_object().unwrap().keys().all(|code| code == "unavailable"),
        "{report}"
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs nginx"]
async fn behind_nginx_the_whole_fleet_restarts_and_no_call_fails() {
    let (folder, mut workers) = (Folder::new(), [(); 2].map(|()| worker("")));
    let (_nginx, address, http) = nginx(&folder, &workers);
    let endpoint = tonic::transport::Channel::from_shared(format!("http://{address}")).unwrap();
    let client = Client::new(endpoint.connect().await.unwrap());
    let (stop, mut callers) = (CancellationToken::new(), tokio::task::JoinSet::new());
    for _ in 0..4 {
        let (mut client, stop) = (client.clone(), stop.clone());
        callers.spawn(async move {
            while !stop.is_cancelled() {
                assert_eq!(ask(&mut client, boards(&[CHECK])).await.verdicts(), [Verdict::Check]);
            }
        });
    }
    let stopped = stop.clone();
    callers.spawn_blocking(move || {
        while !stopped.is_cancelled() {
            assert_eq!(
                http.ask(&json!({"boards": [CHECK]})).json()["boards"][0]["verdict"],
                "check"
            );
        }
    });
    let _stop_on_failure = stop.clone().drop_guard();
    for place in [0, 1, 0, 1] {
        let own = &mut workers[place];
        own.process.signal(Signal::TERM);
        assert_eq!(own.process.exit_code(), Some(0));
        *own = worker(&format!("--listen {} --http-listen {}", own.address, own.http().address));
        run(&format!("health --server {} --wait 30s", own.address), "").exits(0);
        // On a busy machine, nginx may still be passing on the calls that this worker has refused.
        own.await_metric("tasks_total", |tasks| tasks > 100);
    }
    stop.cancel();
    callers.join_all().await;
}

#[test]
#[ignore = "needs nginx"]
fn behind_nginx_a_frozen_worker_holds_up_no_job() {
    let (folder, workers) = (Folder::new(), [(); 2].map(|()| worker("")));
    let (_nginx, address, _) = nginx(&folder, &workers);
    folder.write("in.txt", format!("{CHECK}\n").repeat(2000));
    folder.run("eval in.txt --perft 3 -o whole.csv").exits(0);
    workers[0].process.signal(Signal::STOP);
    let job = format!(
        "eval in.txt --perft 3 -o out.csv --streams 4 --silence-timeout 2s --server {address}"
    );
    folder.run(&job).exits(0).says("said nothing for 2s");
    assert!(folder.read("out.csv") == folder.read("whole.csv"));
}

#[test]
#[ignore = "needs nginx"]
fn behind_nginx_lines_come_as_they_are_ready_and_the_worker_refuses() {
    let (folder, workers) = (Folder::new(), [(); 2].map(|()| worker("")));
    let (_nginx, _, http) = nginx(&folder, &workers);
    let first = http.stream(&json!({"queens": [8, 22]})).lines().next();
    assert_eq!(first, Some(json!({"n": 8, "solutions": 92})));
    workers.iter().for_each(Worker::assert_goes_idle);
    http.post(vec![b' '; 9 << 20]).refuses(413, "max_message_bytes");
    http.send("GET /", &[("host", "chess.example")], ()).refuses(403, "chess.example");
    run(&format!("load --http {} --warmup 0s --duration 300ms", http.address), "").exits(0);
}

#[test]
#[ignore = "needs prometheus"]
fn prometheus_scrapes_every_worker_and_answers_the_dashboard() {
    run_tool("promtool check config deploy/prometheus.yml", "");
    run_tool("promtool test rules tests/samples/alert-tests.yml", "");
    let (folder, workers, address) =
        (Folder::new(), [(); 2].map(|()| Worker::start("")), free_address());
    let targets = workers.each_ref().map(|worker| &worker.metrics_address);
    let discovery =
        "dns_sd_configs: [{names: [worker], type: A, port: 9464, refresh_interval: 5s}]";
    let config = readdressed(
        &folder,
        "prometheus.yml",
        &[
            (discovery, format!("static_configs: [{{targets: {targets:?}}}]")),
            ("interval: 5s", "interval: 500ms".into()),
        ],
    );
    readdressed(&folder, "alerts.yml", &[("[1m]", "[3s]".into()), ("for: 2m", "for: 1s".into())]);
    let storage = folder.path("data").display().to_string();
    let _prometheus = Process::start(tool(&format!(
        "prometheus --config.file={config} --storage.tsdb.path={storage} --web.listen-address={address}"
    )));
    for worker in &workers {
        run(&format!("queens 4 5 6 --server {}", worker.address), "").exits(0);
    }
    let query = format!(
        "promtool query instant http://{address} sum(queenside_tasks_total{{kind=\"queens\"}})"
    );
    eventually(|| finish(&mut tool(&query), b"").text().contains("=> 6 "));

    let answer = |query: &str| {
        let mut promtool = tool(&format!("promtool query instant http://{address}"));
        finish(promtool.arg(query), b"").exits(0).text().to_owned()
    };
    let flood =
        format!("load --mate 3 --rate 1M --batch 32 --duration 2m --server {}", workers[0].address);
    let _flood = Process::start(program(&flood));
    let overloaded = || answer(r#"ALERTS{alertname="QueensideOverloaded",alertstate="firing"}"#);
    eventually(|| overloaded().contains(&workers[0].metrics_address));
    assert!(!overloaded().contains(&workers[1].metrics_address));
    let dashboard: Value =
        serde_json::from_str(include_str!("../../deploy/grafana/dashboard.json")).unwrap();
    let targets = dashboard["panels"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|panel| panel["targets"].as_array().unwrap());
    let queries: Vec<_> = targets.map(|target| target["expr"].as_str().unwrap()).collect();
    assert!(queries.len() > 10);
    for query in queries {
        let values = answer(&query.replace("$__rate_interval", "1m"));
        assert!(values.contains("=>") && !values.contains("NaN"), "{query}: {values}");
    }
}

#[test]
#[ignore = "needs kustomize and kubernetes-validate"]
fn the_manifests_fit_the_schemas_of_kubernetes_and_their_worker_starts() {
    let (folder, manifests) = (Folder::new(), run_tool("kustomize build deploy/kubernetes", ""));
    let validate = |text: &str| {
        folder.write("all.yaml", text);
        finish(tool("kubernetes-validate --strict").arg(folder.path("all.yaml")), b"")
    };
    assert_eq!(validate(manifests.text()).exits(0).text().matches("passed").count(), 5);
    assert_ne!(validate(&manifests.text().replace("preStop", "beforeStop")).code, 0);
    assert!(manifests.text().contains(concat!("image: queenside:", env!("CARGO_PKG_VERSION"))));

    let variable = regex_lite::Regex::new(r#"name: (QUEENSIDE_\w+)\s+value: "?([^"\s]+)"#).unwrap();
    let worker = Worker::start_with("", |command| {
        for (_, [name, value]) in
            variable.captures_iter(manifests.text()).map(|found| found.extract())
        {
            command.env(name, if name.ends_with("LISTEN") { "127.0.0.1:0" } else { value });
        }
    });
    assert_eq!((worker.metric("threads"), worker.metric("memory_limit_bytes")), (2, 768 << 20));
}

#[test]
#[ignore = "needs grpcurl"]
fn grpcurl_calls_the_service_through_reflection() {
    let worker = Worker::start("");
    let call = format!(
        "grpcurl -plaintext -d @ {} queenside.v1.EvaluatorService/Evaluate",
        worker.address
    );
    let response =
        run_tool(&call, &format!(r#"{{"boards": ["{CHECK}"], "queens": [{{"n": 8}}]}}"#));
    assert!(
        response.text().contains("VERDICT_CHECK")
            && response.text().contains(r#""solutionCount": "92""#)
    );
}
