//! The `sinew` command.

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    // SAFETY: no other thread exists yet.
    unsafe {
        prepare_display();
    }
    sinew::run_command_line()
}

/// # Safety
///
/// It changes the environment, so no other thread may be running.
#[cfg(target_os = "linux")]
unsafe fn prepare_display() {
    use std::env::{remove_var, set_var, var_os};

    // Mesa looks for Wayland even when it draws no window, and prints an "error" if this is not set.
    let runtime_folder = var_os("XDG_RUNTIME_DIR").unwrap_or("/nonexistent".into());
    unsafe { set_var("XDG_RUNTIME_DIR", &runtime_folder) };

    // A terminal can outlive its Wayland session. winit would then fail, and never try X11.
    let socket = var_os("WAYLAND_DISPLAY").map(|name| std::path::Path::new(&runtime_folder).join(name));
    if socket.is_some_and(|socket| !socket.exists()) {
        unsafe { remove_var("WAYLAND_DISPLAY") };
    }
}
