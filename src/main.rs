//! The `sinew` command.

fn main() -> std::process::ExitCode {
    // Mesa looks for Wayland even when it draws no window, and prints an "error" if this is not set.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
    sinew::run_command_line()
}
