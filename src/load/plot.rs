//! The result of a load test, as an SVG of three charts.

use std::time::Duration;

use super::measures::INTERVALS;
use super::report::time;
use super::{Report, Step};
use crate::picture::Svg;
use crate::text::human::{counted, grouped, short};

const WIDTH: f64 = 780.0;
const LEFT: f64 = 70.0;
const PLOT_WIDTH: f64 = WIDTH - LEFT - 30.0;
const PLOT_HEIGHT: f64 = 140.0;
const PITCH: f64 = PLOT_HEIGHT + 85.0;
const BLUE: &str = "#2b6cb0";
const ORANGE: &str = "#dd6b20";
const GREY: &str = "#718096";

struct Series {
    name: &'static str,
    color: &'static str,
    points: Vec<(f64, f64)>,
}

/// A chart's place, and the top of its vertical axis.
struct Frame {
    top: f64,
    ceiling: f64,
}

impl Report {
    pub fn svg(&self) -> String {
        let (mut svg, step) = (Svg::new(WIDTH, 70.0 + 3.0 * PITCH), self.main());
        let headline = format!(
            "{} boards a second, p99 {}",
            grouped(self.boards_per_second() as u64),
            step.latencies.quantile(0.99).map_or("none".into(), time)
        );
        svg.text((LEFT, 28.0), &headline, r#"font-size="18" font-weight="bold""#);
        let (boards, streams) =
            (counted(self.batch_boards as u64, "board"), counted(self.streams as u64, "stream"));
        let details = format!(
            "Batches of {boards} on {streams}; {}, {} wrong",
            counted(self.errors(), "error"),
            self.wrong()
        );
        svg.text((LEFT, 48.0), &details, &format!(r#"fill="{GREY}""#));

        let (x_name, rates, latencies) =
            if self.ramp.is_some() { self.by_rate() } else { by_time(step) };
        draw_lines(&mut svg, 0, "Boards a second", x_name, &rates);
        draw_lines(&mut svg, 1, "Batch latency (ms)", x_name, &latencies);
        draw_histogram(&mut svg, 2, step);
        svg.finish()
    }

    fn by_rate(&self) -> (&'static str, Vec<Series>, Vec<Series>) {
        let mut steps: Vec<_> =
            self.steps.iter().filter_map(|step| Some((step.offered?, step))).collect();
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let series = |name, color, value: &dyn Fn(f64, &Step) -> Option<f64>| Series {
            name,
            color,
            points: steps
                .iter()
                .filter_map(|&(rate, step)| Some((rate, value(rate, step)?)))
                .collect(),
        };
        let latency = |name, color, quantile| {
            series(name, color, &|_, step| step.latencies.quantile(quantile).map(millis))
        };
        let rates = vec![
            series("offered", GREY, &|offered, _| Some(offered)),
            series("answered", BLUE, &|_, step| Some(step.boards_per_second())),
        ];
        (
            "boards offered a second",
            rates,
            vec![latency("p50", BLUE, 0.5), latency("p99", ORANGE, 0.99)],
        )
    }
}

fn by_time(step: &Step) -> (&'static str, Vec<Series>, Vec<Series>) {
    let length = step.duration.as_secs_f64() / INTERVALS as f64;
    let intervals = || {
        step.intervals
            .iter()
            .enumerate()
            .map(|(index, interval)| ((index as f64 + 0.5) * length, interval))
    };
    let offered = step.offered.map(|rate| Series {
        name: "offered",
        color: GREY,
        points: intervals().map(|(x, _)| (x, rate)).collect(),
    });
    let answered = Series {
        name: "answered",
        color: BLUE,
        points: intervals().map(|(x, (boards, _))| (x, *boards as f64 / length)).collect(),
    };
    let latency = |name, color, quantile| {
        let measured = intervals()
            .filter_map(|(x, (_, latencies))| Some((x, millis(latencies.quantile(quantile)?))));
        Series { name, color, points: measured.collect() }
    };
    (
        "seconds",
        offered.into_iter().chain([answered]).collect(),
        vec![latency("p50", BLUE, 0.5), latency("p99", ORANGE, 0.99)],
    )
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Round numbers from zero to at least the largest value.
fn ticks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let largest = values.fold(1e-3, f64::max);
    let power = 10_f64.powf((largest / 5.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|step| largest / step <= 5.0)
        .unwrap_or(10.0 * power);
    (0..=(largest / step).ceil() as u32).map(|index| f64::from(index) * step).collect()
}

impl Frame {
    fn draw(
        svg: &mut Svg,
        index: u8,
        title: &str,
        x_name: &str,
        values: impl Iterator<Item = f64>,
    ) -> Self {
        let ticks = ticks(values);
        let frame = Self { top: 100.0 + f64::from(index) * PITCH, ceiling: ticks[ticks.len() - 1] };
        svg.text((LEFT, frame.top - 14.0), title, r#"font-size="14" font-weight="bold""#);
        svg.text(
            (LEFT + PLOT_WIDTH / 2.0, frame.y(0.0) + 36.0),
            x_name,
            &format!(r#"text-anchor="middle" fill="{GREY}""#),
        );
        for tick in ticks {
            let color = if tick == 0.0 { GREY } else { "#e2e8f0" };
            svg.line(&[(LEFT, frame.y(tick)), (LEFT + PLOT_WIDTH, frame.y(tick))], color, 1.0);
            svg.text((LEFT - 8.0, frame.y(tick) + 4.0), &short(tick), r#"text-anchor="end""#);
        }
        frame
    }

    fn y(&self, value: f64) -> f64 {
        self.top + PLOT_HEIGHT * (1.0 - value / self.ceiling)
    }

    fn label(&self, svg: &mut Svg, x: f64, text: &str) {
        svg.text((x, self.y(0.0) + 18.0), text, r#"text-anchor="middle""#);
    }
}

fn draw_lines(svg: &mut Svg, index: u8, title: &str, x_name: &str, series: &[Series]) {
    let points = || series.iter().flat_map(|series| &series.points);
    let frame = Frame::draw(svg, index, title, x_name, points().map(|point| point.1));
    let x_ticks = ticks(points().map(|point| point.0));
    let x = |value: f64| LEFT + PLOT_WIDTH * value / x_ticks[x_ticks.len() - 1];
    x_ticks.iter().for_each(|&tick| frame.label(svg, x(tick), &short(tick)));
    for (place, series) in (0..series.len()).rev().zip(series) {
        let points: Vec<_> =
            series.points.iter().map(|point| (x(point.0), frame.y(point.1))).collect();
        svg.line(&points, series.color, 2.0);
        points
            .iter()
            .for_each(|&point| svg.circle(point, 2.5, &format!(r#"fill="{}""#, series.color)));
        let legend = (LEFT + PLOT_WIDTH - 70.0 - 100.0 * place as f64, frame.top - 18.0);
        svg.line(&[(legend.0 - 22.0, legend.1), (legend.0 - 6.0, legend.1)], series.color, 3.0);
        svg.text((legend.0, legend.1 + 4.0), series.name, "");
    }
}

fn draw_histogram(svg: &mut Svg, index: u8, step: &Step) {
    let buckets = step.latencies.buckets();
    let counts = buckets.iter().map(|&(_, batches)| batches as f64);
    let frame =
        Frame::draw(svg, index, "Batches by latency", "latency, up to", counts.chain([5.0]));
    let width = PLOT_WIDTH / buckets.len().max(6) as f64;
    for (place, &(bound, batches)) in buckets.iter().enumerate() {
        let (left, top) = (LEFT + width * place as f64, frame.y(batches as f64));
        svg.rectangle((left + 4.0, top), (width - 8.0, frame.y(0.0) - top), BLUE);
        svg.text(
            (left + width / 2.0, top - 4.0),
            &short(batches as f64),
            &format!(r#"text-anchor="middle" font-size="10" fill="{GREY}""#),
        );
        frame.label(svg, left + width / 2.0, &time(bound));
    }
}
