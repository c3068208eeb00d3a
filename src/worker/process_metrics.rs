//! The metrics that Prometheus expects of any process.

use procfs::WithCurrentSystemInfo;
use procfs::process::{LimitValue, Process};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;

#[derive(Debug)]
pub(super) struct ProcessMetrics;

impl Collector for ProcessMetrics {
    /// What cannot be read is left out.
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        let Ok((stat, process)) = Process::myself().and_then(|own| Ok((own.stat()?, own))) else {
            return Ok(());
        };
        let seconds = |ticks: u64| ticks as f64 / procfs::ticks_per_second() as f64;
        let cpu = ConstCounter::new(seconds(stat.utime + stat.stime));
        cpu.encode(encoder.encode_descriptor(
            "process_cpu_seconds",
            "CPU time",
            None,
            cpu.metric_type(),
        )?)?;
        let most_files =
            process.limits().ok().and_then(|all| match all.max_open_files.soft_limit {
                LimitValue::Value(files) => Some(files as f64),
                LimitValue::Unlimited => None,
            });
        let started =
            procfs::boot_time_secs().ok().map(|boot| boot as f64 + seconds(stat.starttime));
        for (name, help, value) in [
            (
                "process_resident_memory_bytes",
                "Resident memory",
                Some(stat.rss_bytes().get() as f64),
            ),
            ("process_virtual_memory_bytes", "Virtual memory", Some(stat.vsize as f64)),
            ("process_threads", "Threads of all kinds", Some(stat.num_threads as f64)),
            ("process_open_fds", "Open files", process.fd_count().ok().map(|files| files as f64)),
            ("process_max_fds", "The limit on open files", most_files),
            ("process_start_time_seconds", "When it started, in Unix time", started),
        ] {
            let Some(gauge) = value.map(ConstGauge::new) else { continue };
            gauge.encode(encoder.encode_descriptor(name, help, None, gauge.metric_type())?)?;
        }
        Ok(())
    }
}
