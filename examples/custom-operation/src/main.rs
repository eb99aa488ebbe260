mod discount;
mod large_price;
mod refund_limit;
mod refund_mail;

fn main() -> std::process::ExitCode {
    abiline::run()
}

/// Needs no MongoDB.
#[cfg(test)]
#[tokio::test]
async fn every_example_holds() {
    abiline_engine::testing::run_examples().await;
}
