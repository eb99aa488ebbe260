fn main() -> std::process::ExitCode {
    abiline::run()
}
