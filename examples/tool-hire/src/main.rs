mod free_tools;
mod hire_out;
mod hires;
mod no_double_hire;
mod receipt;
mod return_hire;
mod shop;
#[cfg(test)]
mod tests;

fn main() -> std::process::ExitCode {
    abiline::run()
}
