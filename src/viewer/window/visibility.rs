//! Whether the window is minimised, which kiss3d does not tell.

#[cfg(all(unix, not(target_vendor = "apple")))]
mod x11 {
    use x11rb::connection::Connection;
    use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, MapState, Window};
    use x11rb::rust_connection::RustConnection;

    pub struct Visibility(Option<(RustConnection, Window)>);

    impl Visibility {
        /// Finds this process's window, if it is an X11 one.
        pub fn new() -> Self {
            Visibility(find_window())
        }

        /// A window manager minimises a window by unmapping it.
        pub fn is_hidden(&self) -> bool {
            let state = self
                .0
                .as_ref()
                .and_then(|(server, window)| Some(server.get_window_attributes(*window).ok()?.reply().ok()?.map_state));
            state.is_some_and(|state| state != MapState::VIEWABLE)
        }
    }

    fn find_window() -> Option<(RustConnection, Window)> {
        let (server, screen) = x11rb::connect(None).ok()?;
        let process = server.intern_atom(true, b"_NET_WM_PID").ok()?.reply().ok()?.atom;
        let owner = |window| {
            server.get_property(false, window, process, AtomEnum::CARDINAL, 0, 1).ok()?.reply().ok()?.value32()?.next()
        };
        let mut windows = vec![server.setup().roots.get(screen)?.root];
        while let Some(window) = windows.pop() {
            match owner(window) {
                Some(id) if id == std::process::id() => return Some((server, window)),
                Some(_) => {}
                None => windows
                    .extend(server.query_tree(window).ok()?.reply().map(|tree| tree.children).unwrap_or_default()),
            }
        }
        None
    }
}

#[cfg(all(unix, not(target_vendor = "apple")))]
pub(super) use x11::Visibility;

/// Elsewhere a minimised window has no size, which the loop sees for itself.
#[cfg(not(all(unix, not(target_vendor = "apple"))))]
pub(super) struct Visibility;

#[cfg(not(all(unix, not(target_vendor = "apple"))))]
impl Visibility {
    pub fn new() -> Self {
        Visibility
    }

    pub fn is_hidden(&self) -> bool {
        false
    }
}
