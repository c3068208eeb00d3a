//! A child process that dies with its test, and a worker as one.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal, kill_process};
use tonic::transport::Channel;

use super::grpc::Client;
use super::{eventually, program};

pub struct Process {
    child: Child,
    log: Arc<Mutex<String>>,
}

impl Process {
    pub fn start(mut command: Command) -> Self {
        let quiet = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, log) = (quiet.spawn().unwrap(), Arc::new(Mutex::new(String::new())));
        let (lines, own) = (BufReader::new(child.stderr.take().unwrap()).lines(), Arc::clone(&log));
        std::thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| *own.lock().unwrap() += &(line + "\n"));
        });
        Self { child, log }
    }

    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        eventually(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }

    pub fn output(&mut self) -> String {
        std::io::read_to_string(self.child.stdout.take().unwrap()).unwrap()
    }

    /// In hundredths of a second.
    pub fn cpu_ticks(&self) -> u64 {
        ticks(&proc_file(self.child.id(), "stat"))
    }

    /// Exact, but only of the threads that still run.
    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn cpu_seconds(&self) -> f64 {
        let threads =
            std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap().flatten();
        let stats =
            threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")));
        stats.map(|stat| stat.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9).sum()
    }

    /// Those of its oldest thread of this name.
    pub fn first_thread_ticks(&self, name: &str) -> u64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let mut stats = threads
            .flatten()
            .flat_map(|thread| std::fs::read_to_string(thread.path().join("stat")));
        ticks(&stats.find(|stat| stat.contains(&format!("({name})"))).unwrap())
    }

    /// Whether any of its threads wants a core at this moment.
    pub fn is_running(&self) -> bool {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id()))
            .into_iter()
            .flatten()
            .flatten();
        threads
            .flat_map(|thread| std::fs::read_to_string(thread.path().join("stat")))
            .any(|stat| stat.contains(") R "))
    }

    pub fn peak_mib(&self) -> u64 {
        memory_mib(self.child.id(), "VmHWM:")
    }

    pub fn resident_mib(&self) -> u64 {
        memory_mib(self.child.id(), "VmRSS:")
    }
}

fn ticks(stat: &str) -> u64 {
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

pub fn memory_mib(process: u32, label: &str) -> u64 {
    let status = proc_file(process, "status");
    let line = status.split_once(label).expect("the process is alive").1;
    line.split_whitespace().next().unwrap().parse::<u64>().unwrap() / 1024
}

/// A test that measures a process fails where it cannot.
fn proc_file(process: u32, name: &str) -> String {
    std::fs::read_to_string(format!("/proc/{process}/{name}"))
        .expect("this test needs Linux's /proc")
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Worker {
    pub process: Process,
    pub address: String,
    pub metrics_address: String,
}

impl Worker {
    pub fn start(flags: &str) -> Self {
        Self::start_with(flags, |_| ())
    }

    pub fn start_with(flags: &str, change: impl FnOnce(&mut Command)) -> Self {
        let mut command = program(&format!("serve {flags}"));
        command.envs([
            ("QUEENSIDE_LISTEN", "127.0.0.1:0"),
            ("QUEENSIDE_METRICS_LISTEN", "127.0.0.1:0"),
        ]);
        change(command.env("QUEENSIDE_THREADS", "2"));
        let process = Process::start(command);
        eventually(|| process.log().contains("metrics at") || process.log().contains("error"));
        let log = process.log();
        let after = |words| {
            let rest = log.split_once(words).expect(&log).1;
            rest.split([' ', '"', '\n']).next().unwrap().trim_end_matches("/metrics").to_owned()
        };
        Self {
            address: after("listening on "),
            metrics_address: after("metrics at http://"),
            process,
        }
    }

    /// A connection of its own.
    pub async fn channel(&self) -> Channel {
        Channel::from_shared(format!("http://{}", self.address)).unwrap().connect().await.unwrap()
    }

    pub async fn client(&self) -> Client {
        Client::new(self.channel().await)
    }

    pub fn metrics(&self) -> String {
        self.page("/metrics")
    }

    /// With its status line and headers.
    pub fn page(&self, path: &str) -> String {
        let (mut socket, mut page) =
            (TcpStream::connect(&self.metrics_address).unwrap(), String::new());
        socket.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        socket.read_to_string(&mut page).unwrap();
        page
    }

    /// The sum of the series whose names start like this.
    pub fn metric(&self, start: &str) -> u64 {
        let page = self.metrics();
        let series = page.lines().filter(|line| line.starts_with(&format!("queenside_{start}")));
        series.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    }

    /// Lets the test's own connections go on while it waits.
    pub fn await_metric(&self, start: &str, holds: impl Fn(u64) -> bool) {
        eventually(|| holds(self.metric(start)));
    }

    /// Once no call is open, its two threads work for at most 100 ms each, and then no task is left.
    /// That is CPU time, so a busy machine changes nothing.
    pub fn assert_goes_idle(&self) {
        self.await_metric("streams", |open| open == 0);
        let before = self.process.cpu_ticks();
        std::thread::sleep(std::time::Duration::from_millis(300));
        eventually(|| !self.process.is_running());
        assert!(self.process.cpu_ticks() <= before + 20, "work went on");
        assert_eq!(self.metric("queue_depth"), 0);
    }
}
