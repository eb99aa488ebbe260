mod discount;
mod large_price;

fn main() -> std::process::ExitCode {
    abiline::run()
}

/// Needs no MongoDB.
#[cfg(test)]
#[tokio::test]
async fn every_example_holds() {
    abiline_engine::testing::run_examples().await;
}
