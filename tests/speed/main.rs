//! The benchmark. docs/speed.md has its method and its figures.

mod growth;
#[path = "../e2e/harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
mod harness;
mod idle;
mod import;
mod reads;
mod reshape;
mod roles;
mod sources;
mod writes;

use std::time::Instant;

use harness::{App, Client, Data};

/// Milliseconds, sorted.
struct Times(Vec<f64>);

impl Times {
    /// A few rounds come first that do not count.
    async fn of(rounds: usize, mut work: impl AsyncFnMut()) -> Self {
        let mut times = Vec::new();
        for _ in 0..rounds + rounds / 5 {
            times.push(timed(work()).await);
        }
        Self::new(times.split_off(rounds / 5))
    }

    fn new(mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        Self(times)
    }

    fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }

    fn median(&self) -> f64 {
        self.percentile(50)
    }
}

async fn timed(work: impl Future<Output = ()>) -> f64 {
    let started = Instant::now();
    work.await;
    started.elapsed().as_secs_f64() * 1e3
}

/// The server's resident memory in MB, now (`VmRSS`) or at its highest (`VmHWM`). It is known on Linux only.
fn memory(app: &App, field: &str) -> f64 {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", app.server.process.id().unwrap())).unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse().ok());
    kilobytes.unwrap_or(f64::NAN) / 1e3
}

#[tokio::main]
async fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let wants = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    if let Ok(url) = std::env::var("BENCH_URL") {
        let setting = |name: &str| std::env::var(name).unwrap_or_else(|_| panic!("BENCH_URL needs {name}"));
        let data = Data::at(&setting("BENCH_MONGODB_URL"), "library").await;
        let owner = Client::new(&url, setting("BENCH_TOKEN"), data.clone());
        writes::execute(&owner, &data, false).await;
        return writes::load(&owner, &data).await;
    }
    let guided = [("LLM", "ollama"), ("SQL_TIMEOUT", "60")];
    let mut app = App::with(&guided).await;
    app.owner().count("").await;
    println!("memory, idle: {:.0} MB", memory(&app, "VmRSS"));
    if wants("execute") {
        writes::execute(&app.owner(), &app.data, true).await;
    }
    if wants("load") {
        writes::load(&app.owner(), &app.data).await;
        println!("memory, highest so far: {:.0} MB", memory(&app, "VmHWM"));
    }
    if wants("restart") {
        writes::restart(&mut app).await;
    }
    drop(app);
    for rows in [10_000, 100_000].into_iter().filter(|_| wants("import")) {
        import::compare(App::start().await, rows).await;
    }
    if wants("roles") {
        roles::give_and_take(App::start().await).await;
    }
    if wants("reshape") {
        reshape::rename(App::start().await, 500_000).await;
    }
    if wants("idle") {
        idle::commands(App::start().await).await;
    }
    if wants("growth") {
        growth::of_books(App::start().await).await;
    }
    for types in [20, 200].into_iter().filter(|_| wants("schema")) {
        growth::of_schema(App::start().await, types).await;
    }
    if wants("sources") {
        sources::compare(App::with(&guided).await).await;
    }
    if wants("sql") || wants("scale") {
        reads::grow(App::with(&guided).await, wants("sql"), wants("scale")).await;
    }
}
