//! A progress bar on standard error, only on a terminal and only for work that takes a while.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::exit;
use crate::dataset::Observer;
use crate::text::human;

const STEPS: u64 = 10_000;
const QUIET_START: Duration = Duration::from_millis(400);

pub(super) struct Progress {
    bar: ProgressBar,
    started: Instant,
    shown: AtomicBool,
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
        Self { bar, started: Instant::now(), shown: AtomicBool::new(false) }
    }

    /// Starts again, for another piece of work.
    pub fn restart(&mut self) {
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
        self.bar.reset();
        (self.started, self.shown) = (Instant::now(), AtomicBool::new(false));
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// With no `share` there is a spinner instead of a bar.
    pub fn show(&self, share: Option<f64>, message: impl FnOnce() -> String) {
        if self.elapsed() < QUIET_START {
            return;
        }
        if !self.shown.swap(true, Ordering::Relaxed) {
            let template = if share.is_some() {
                "{bar:30.cyan/blue} {percent:>3}%  {wide_msg}"
            } else {
                "{spinner} {wide_msg}"
            };
            self.bar.set_style(
                ProgressStyle::with_template(template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            self.bar.set_draw_target(ProgressDrawTarget::stderr_with_hz(10));
        }
        if !self.bar.is_hidden() {
            self.bar.set_position((share.unwrap_or(0.0) * STEPS as f64) as u64);
            self.bar.set_message(message());
        }
    }

    /// Takes the bar off the screen while `write` runs.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }

    pub fn warner(&self) -> impl Fn(String) + Send + Sync + 'static {
        let bar = self.bar.clone();
        move |message| bar.suspend(|| exit::warn(&message))
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Observer for Progress {
    fn warn(&self, message: &str) {
        self.suspend(|| exit::warn(message));
    }

    fn advance(&self, rows: u64, share: Option<f64>, of_batch: Option<f64>) {
        self.show(share, || {
            let seconds = self.elapsed().as_secs_f64();
            let left = share
                .filter(|&share| share > 0.0)
                .map(|share| (seconds * (1.0 - share) / share).ceil());
            let rate =
                (rows > 0).then(|| format!("{} a second", human::short(rows as f64 / seconds)));
            let outlook = left.map(|left| format!("{} left", human::time(left.max(1.0))));
            let of_batch = of_batch.map(|done| format!("{:.0}% of this batch", 100.0 * done));
            let parts = [Some(human::counted(rows, "row")), rate, outlook.or(of_batch)];
            parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        });
    }

    fn make_room(&self, write: &mut dyn FnMut()) {
        self.suspend(write);
    }
}
