//! The `sinew` command.

fn main() -> std::process::ExitCode {
    sinew::run_command_line()
}
